#include "ops/families/pool.h"

#include <math.h>

#include "ops/families/channels_last.h"
#include "ops/families/pool_maxima.h"

/* Neighbouring outputs on the last spatial axis whose windows are cut alike. */
typedef struct {
    size_t first, count; /* within its piece */
    tap_range taps;
    size_t divisor;
} segment;

typedef struct {
    pool_spec spec;
    tallier tallier;
    size_t inner; /* channels that lie side by side */
    padded_pool padded;
} pool;

/* A line of the output runs along the last spatial axis. It is pooled in pieces, so that nothing
 * grows with its length. */
enum { MOST_PIECE_OUTPUTS = 256, MOST_PIECE_ELEMENTS = 1 << 16 };

typedef struct {
    size_t first, count; /* outputs on the last axis */
    size_t line_work;    /* at most, for one line of the input */
    size_t segment_count;
    segment segments[MOST_PIECE_OUTPUTS];
} piece;

/* Padding is never a term, so a window has no more of them than the input. */
static double most_terms(const window *w)
{
    double terms = 1;
    for (const window_axis *a = w->axes; a < w->axes + w->rank; a++)
        terms *= (double)(a->input >= 0 && a->input < a->kernel ? a->input : a->kernel);
    return terms;
}

void pool_set_work(op_node *node, const window *w)
{
    node->work = (double)tensor_count(&node->out[0]) * most_terms(w);
}

static size_t divisor_on(const pool_spec *spec, int axis, int64_t output)
{
    window_axis a = spec->window.axes[axis];
    if (spec->counts_padding) {
        a.input += a.before + a.after;
        a.before = 0;
    }
    tap_range taps = window_taps(&a, output);
    return (size_t)(taps.end - taps.first);
}

/* `position` counts outputs over the planes and the first `rank` axes of the window. */
static pool_walk start_walk(const window *w, int rank, size_t position, size_t unit)
{
    pool_walk walk = {.window = w, .rank = rank, .unit = unit};
    for (int axis = rank - 1; axis >= 0; axis--) {
        const window_axis *a = &w->axes[axis];
        walk.outputs[axis] = (int64_t)(position % (size_t)a->output);
        walk.ranges[axis] = window_taps(a, walk.outputs[axis]);
        walk.taps[axis] = walk.ranges[axis].first;
        walk.is_done |= walk.ranges[axis].first == walk.ranges[axis].end;
        position /= (size_t)a->output;
    }
    walk.plane = position;
    return walk;
}

pool_walk pool_walk_from(const void *state, size_t output_index)
{
    const pool *p = state;
    pool_walk walk =
        start_walk(&p->spec.window, p->spec.window.rank, output_index / p->inner, p->inner);
    walk.channel = output_index % p->inner;
    return walk;
}

bool pool_walk_next(pool_walk *walk, size_t *input_index)
{
    if (walk->is_done)
        return false;
    size_t index = walk->plane;
    for (int axis = 0; axis < walk->rank; axis++) {
        const window_axis *a = &walk->window->axes[axis];
        index = index * (size_t)a->input +
                (size_t)window_source(a, walk->outputs[axis], walk->taps[axis]);
    }
    *input_index = index * walk->unit + walk->channel;
    int axis = walk->rank - 1;
    for (; axis >= 0 && ++walk->taps[axis] == walk->ranges[axis].end; axis--)
        walk->taps[axis] = walk->ranges[axis].first;
    walk->is_done = axis < 0;
    return true;
}

static const window_axis *last_axis(const pool *p)
{
    return &p->spec.window.axes[p->spec.window.rank - 1];
}

static void cut_piece(const pool *p, size_t first, size_t count, piece *cut)
{
    int axis = p->spec.window.rank - 1;
    cut->first = first;
    cut->count = count;
    cut->line_work =
        count * p->inner * smaller((size_t)last_axis(p)->kernel, (size_t)last_axis(p)->input);
    cut->segment_count = 0;
    segment *open = NULL;
    for (size_t i = 0; i < count; i++) {
        int64_t output = (int64_t)(first + i);
        tap_range taps = window_taps(last_axis(p), output);
        size_t divisor = p->tallier.averages ? divisor_on(&p->spec, axis, output) : 1;
        if (!open || taps.first != open->taps.first || taps.end != open->taps.end ||
            divisor != open->divisor) {
            open = &cut->segments[cut->segment_count++];
            *open = (segment){i, 0, taps, divisor};
        }
        open->count++;
    }
}

/* Adds one line of the input to the totals of a piece. False if it was cancelled. */
static bool take_line(const pool *p, const piece *cut, const char *line, char *totals, pacer *pace)
{
    const window_axis *a = last_axis(p);
    size_t in_size = p->inner * dtype_size(p->tallier.lane);
    size_t total_size = p->inner * dtype_size(p->tallier.kernel->total);
    for (const segment *s = cut->segments; s < cut->segments + cut->segment_count; s++) {
        if (s->taps.first == s->taps.end)
            continue;
        bool is_one_run = p->inner == 1 || a->stride == 1;
        int64_t source = window_source(a, (int64_t)(cut->first + s->first), s->taps.first);
        tally_span span = {
            .totals = totals + s->first * total_size,
            .in = line + (size_t)source * in_size,
            .groups = is_one_run ? 1 : s->count,
            .group_step = (size_t)a->stride * p->inner,
            .count = is_one_run ? s->count * p->inner : p->inner,
            .step = p->inner == 1 ? (size_t)a->stride : 1,
            .length = (size_t)(s->taps.end - s->taps.first),
            .stride = (size_t)a->dilation * p->inner,
        };
        if (cut->line_work <= TALLY_AT_ONCE)
            p->tallier.kernel->across(&span);
        else if (!tally_across(&p->tallier, span, pace))
            return false;
    }
    return keep_going(pace, 1 + cut->line_work);
}

static void average_piece(const pool *p, const piece *cut, const pool_walk *walk, char *totals)
{
    size_t divisor = 1, total_size = p->inner * dtype_size(p->tallier.kernel->total);
    for (int axis = 0; axis < walk->rank; axis++)
        divisor *= divisor_on(&p->spec, axis, walk->outputs[axis]);
    for (const segment *s = cut->segments; s < cut->segments + cut->segment_count; s++)
        tally_finish(&p->tallier, totals + s->first * total_size, s->count * p->inner,
                     divisor * s->divisor);
}

typedef struct {
    const op_ctx *ctx;
    const pool *plan;
    size_t lines, piece_outputs;
    const char *in;
    char *out, *totals;
    size_t totals_bytes; /* for each worker */
} pool_job;

static bool pool_piece(const pool_job *job, const piece *cut, size_t line, char *scratch,
                       pacer *pace)
{
    const pool *p = job->plan;
    const tallier *t = &p->tallier;
    size_t first = (line * (size_t)last_axis(p)->output + cut->first) * p->inner;
    size_t count = cut->count * p->inner, at;
    size_t line_bytes = (size_t)last_axis(p)->input * p->inner * dtype_size(t->lane);
    bool is_direct = t->kernel->total == t->stored;
    char *out = job->out + first * dtype_size(t->stored), *totals = is_direct ? out : scratch;
    pool_walk walk = start_walk(&p->spec.window, p->spec.window.rank - 1, line, line_bytes);
    tally_start(t, totals, count);
    while (pool_walk_next(&walk, &at))
        if (!take_line(p, cut, job->in + at, totals, pace))
            return false;
    if (t->averages)
        average_piece(p, cut, &walk, totals);
    if (!is_direct)
        tally_store(t, totals, count, out);
    if (p->spec.clamps)
        KERNEL(t->isa, clamp)->on[t->stored](&(row){count, {out}, out, &p->spec.range});
    return true;
}

/* An item is one piece of one line. The lines count fastest, since they are all cut alike. */
static void pool_items(void *state, size_t begin, size_t end, size_t worker)
{
    const pool_job *job = state;
    size_t outputs = (size_t)last_axis(job->plan)->output;
    char *scratch = job->totals + worker * job->totals_bytes;
    pacer pace = {job->ctx};
    piece cut;
    while (begin < end) {
        size_t first = begin / job->lines * job->piece_outputs;
        cut_piece(job->plan, first, smaller(job->piece_outputs, outputs - first), &cut);
        for (size_t line = begin % job->lines; line < job->lines && begin < end; line++, begin++)
            if (!pool_piece(job, &cut, line, scratch, &pace))
                return;
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const pool *p = state;
    if (p->padded.band_height > 0)
        return padded_pool_run(ctx, node, &p->spec, &p->tallier, &p->padded);
    size_t outputs = (size_t)last_axis(p)->output;
    size_t pieces =
        parts_of(outputs, smaller(MOST_PIECE_OUTPUTS, parts_of(MOST_PIECE_ELEMENTS, p->inner)));
    pool_job job = {.ctx = ctx,
                    .plan = p,
                    .lines = tensor_count(&node->out[0]) / p->inner / outputs,
                    .piece_outputs = parts_of(outputs, pieces),
                    .out = node->out[0].data};
    job.totals_bytes =
        job.piece_outputs * p->inner * dtype_size(p->tallier.kernel->total) + ARENA_ALIGNMENT;
    size_t items = parts_of(outputs, job.piece_outputs) * job.lines;
    size_t work = (size_t)fmin(node->work / (double)items, 0x1p40);
    return (job.in = lane_input(ctx, &node->in[0], p->tallier.lane)) &&
           (job.totals = ctx_alloc(ctx, ctx_workers(ctx), job.totals_bytes)) &&
           parallel_for(ctx, items, work, pool_items, &job);
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const pool *p = state;
    const tensor *in = &node->in[0];
    pool_walk walk = pool_walk_from(state, index);
    size_t terms = 0, at;
    int64_t sum = 0, greatest = INT64_MIN;
    for (; pool_walk_next(&walk, &at); terms++) {
        int64_t code = tensor_integer(in, at);
        sum += code;
        greatest = code > greatest ? code : greatest;
    }
    int32_t result = (int32_t)(p->tallier.averages ? sum : greatest);
    trace_integer(steps, p->tallier.averages ? "sum" : "maximum", result,
                  "of the window's %zu codes; padding is left out", terms);
    if (p->tallier.averages) {
        tally_finish(&p->tallier, &result, 1, terms);
        trace_integer(steps, "average", result, "divided by %zu, ties away from zero", terms);
    }
    int64_t low = p->spec.range.low_integer, high = p->spec.range.high_integer;
    trace_integer(steps, "output",
                  result < low    ? low
                  : result > high ? high
                                  : result,
                  "clamped to [%d, %d]", (int)low, (int)high);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    pool plain = *(const pool *)state;
    plain.spec.clamps = false;
    plain.tallier = tallier_for(ctx->isa, plain.spec.kind, float_lane(node->in[0].dtype), true);
    return bound_linear_sums(ctx, node, &(op_plan){&plain, execute}, most_terms(&plain.spec.window),
                             atols[0]);
}

bool pool_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const pool_spec *spec)
{
    const tensor *in = &node->in[0];
    bool averages = tally_sums(spec->kind);
    pool p = {*spec, tallier_for(ctx->isa, spec->kind, in->dtype, averages),
              spec->has_channels_last ? (size_t)in->shape.dims[in->shape.rank - 1] : 1};
    if (!padded_pool_prepare(ctx, spec, in->dtype, p.inner, &p.padded))
        return false;
    *plan = (op_plan){ctx_copy(ctx, &p, sizeof p), execute, tensor_is_quantized(in) ? trace : NULL,
                      averages ? bound_sums : NULL};
    return plan->state != NULL;
}

const pool_spec *pool_spec_of(const op_plan *plan)
{
    return plan->execute == execute ? &((const pool *)plan->state)->spec : NULL;
}

bool pool_can_turn(const op_node *node, const op_plan *plan)
{
    const pool_spec *spec = pool_spec_of(plan);
    return spec && !spec->has_channels_last && node->in[0].shape.rank == spec->window.rank + 2;
}

bool pool_turn(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pool *p = ctx_copy(ctx, plan->state, sizeof *p);
    if (!p)
        return false;
    p->spec.has_channels_last = true;
    p->inner = (size_t)node->in[0].shape.dims[1];
    *plan = (op_plan){p, execute};
    return padded_pool_prepare(ctx, &p->spec, node->in[0].dtype, p->inner, &p->padded);
}
