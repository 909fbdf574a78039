#include "ops/arithmetics/onnxruntime/sums/patches.h"

#include "ops/core/cancel.h"
#include "ops/families/contraction/plan.h"

#define PADDED SIZE_MAX

typedef struct {
    const op_ctx *ctx;
    const patch_plan *plan;
    const op_node *node;
    const float *input, *weights;
    size_t taps, positions, term_count;
    size_t *term_taps, *term_channels, *weight_offsets; /* by term */
    /* By worker: where each tap of each lane reads, and then what each term of each lane reads. */
    size_t (*sources)[SUM_LANES];
    float (*inputs)[SUM_LANES];
} patch_job;

size_t count_taps(const contraction *c)
{
    size_t taps = 1;
    for (int i = 0; i < c->window.rank; i++)
        taps *= (size_t)c->window.axes[i].kernel;
    return taps;
}

size_t count_positions(const contraction *c)
{
    size_t positions = 1;
    for (int i = 0; i < c->window.rank; i++)
        positions *= (size_t)c->window.axes[i].output;
    return positions;
}

size_t bias_index(const contraction *c, const op_node *node, size_t channel, size_t index)
{
    if (!c->bias_broadcasts)
        return channel;
    const contraction whole = {.batch = node->out[0].shape};
    const contraction_operand bias = {.batch = node->in[c->bias_port].shape, .step.batch = 1};
    return operand_start(&whole, &bias, index, 0);
}

bool is_convolution(const op_node *node)
{
    return attr_find(node->def->attrs, "group") != NULL;
}

/* The input coordinate that one tap gives to one output, or -1. */
static int64_t source_on_axis(const window_axis *a, bool is_transposed, int64_t output, int64_t tap)
{
    int64_t source = window_source(a, output, tap);
    if (is_transposed) {
        source = output + a->before - tap * a->dilation;
        source = source % a->stride == 0 ? source / a->stride : -1;
    }
    return source < a->input ? source : -1;
}

/* Fills one lane of `sources`, axis by axis. Each axis spreads the entries so far over its taps. */
static void find_sources(const contraction *c, size_t position, size_t lane,
                         size_t (*sources)[SUM_LANES])
{
    size_t filled = 1, unit = c->input.step.position;
    sources[0][lane] = 0;
    for (const window_axis *a = c->window.axes + c->window.rank; a-- > c->window.axes;) {
        const int64_t output = (int64_t)(position % (size_t)a->output);
        for (size_t tap = (size_t)a->kernel; tap-- > 0;) {
            const int64_t source = source_on_axis(a, c->is_transposed, output, (int64_t)tap);
            for (size_t i = 0; i < filled; i++)
                sources[tap * filled + i][lane] = source < 0 || sources[i][lane] == PADDED
                                                      ? PADDED
                                                      : sources[i][lane] + (size_t)source * unit;
        }
        position /= (size_t)a->output;
        filled *= (size_t)a->kernel;
        unit *= (size_t)a->input;
    }
}

static void gather_inputs(const patch_job *job, const float *input, size_t lane_count,
                          size_t (*sources)[SUM_LANES], float (*inputs)[SUM_LANES])
{
    const float padding = job->plan->padding;
    for (size_t k = 0; k < job->term_count; k++) {
        const size_t *source = sources[job->term_taps[k]];
        const size_t channel = job->term_channels[k] * job->plan->c.input.step.depth;
        for (size_t l = 0; l < SUM_LANES; l++)
            inputs[k][l] =
                l < lane_count && source[l] != PADDED ? input[channel + source[l]] : padding;
    }
}

/* An item is a run of SUM_LANES positions in one batch. */
static void run_items(void *state, size_t begin, size_t end, size_t worker)
{
    const patch_job *job = state;
    const contraction *c = &job->plan->c;
    size_t(*sources)[SUM_LANES] = job->sources + worker * job->taps;
    float(*inputs)[SUM_LANES] = job->inputs + worker * job->term_count;
    const size_t runs = (job->positions + SUM_LANES - 1) / SUM_LANES;
    pacer pace = {job->ctx};
    patch p = {{(const float(*)[SUM_LANES])inputs, .offsets = job->weight_offsets},
               job->term_count,
               .kernels = KERNEL(job->ctx->isa, ordered_sums)};
    for (size_t item = begin; item < end; item++) {
        const size_t batch = item / runs;
        p.position = item % runs * SUM_LANES;
        p.lane_count = smaller(SUM_LANES, job->positions - p.position);
        for (size_t l = 0; l < p.lane_count; l++)
            find_sources(c, p.position + l, l, sources);
        for (size_t group = 0; group < c->groups; group++) {
            const float *weights = job->weights + operand_start(c, &c->weights, batch, group);
            gather_inputs(job, job->input + operand_start(c, &c->input, batch, group), p.lane_count,
                          sources, inputs);
            for (p.column = 0; p.column < c->columns; p.column += SUM_COLUMNS) {
                if (!keep_going(&pace, job->term_count * SUM_LANES))
                    return;
                p.channel = group * c->columns + p.column;
                p.terms.column_count = smaller(SUM_COLUMNS, c->columns - p.column);
                for (size_t i = 0; i < p.terms.column_count; i++)
                    p.terms.columns[i] = weights + (p.column + i) * c->weights.step.column;
                p.output_index = batch * c->output.batch + group * c->output.group +
                                 p.position * c->output.position + p.column * c->output.column;
                job->plan->finish(job->plan, job->node, &p);
            }
        }
    }
}

static const float *as_floats(op_ctx *ctx, const tensor *t)
{
    if (t->dtype == DT_F32)
        return t->data;
    const size_t count = tensor_count(t);
    float *floats = ctx_alloc(ctx, count, sizeof *floats);
    for (size_t i = 0; floats && i < count; i++)
        floats[i] = t->dtype == DT_I8 ? (float)((const int8_t *)t->data)[i]
                                      : (float)((const uint8_t *)t->data)[i];
    return floats;
}

static void order_terms(const patch_job *job)
{
    const contraction *c = &job->plan->c;
    size_t k = 0;
    for (size_t first = 0; first < c->depth; first += job->plan->channel_group) {
        const size_t end = smaller(first + job->plan->channel_group, c->depth);
        for (size_t tap = 0; tap < job->taps; tap++) {
            for (size_t channel = first; channel < end; channel++, k++) {
                job->term_taps[k] = tap;
                job->term_channels[k] = channel;
                job->weight_offsets[k] =
                    tap * c->weights.step.position + channel * c->weights.step.depth;
            }
        }
    }
}

bool execute_patches(op_ctx *ctx, const op_node *node, const void *state)
{
    const patch_plan *plan = state;
    const contraction *c = &plan->c;
    const size_t taps = count_taps(c), terms = taps * c->depth, workers = ctx_workers(ctx);
    patch_job job = {ctx,
                     plan,
                     node,
                     as_floats(ctx, &node->in[c->input.port]),
                     as_floats(ctx, &node->in[c->weights.port]),
                     taps,
                     count_positions(c),
                     terms,
                     ctx_alloc(ctx, terms, sizeof(size_t)),
                     ctx_alloc(ctx, terms, sizeof(size_t)),
                     ctx_alloc(ctx, terms, sizeof(size_t)),
                     ctx_alloc(ctx, workers * taps, sizeof *job.sources),
                     ctx_alloc(ctx, workers * terms, sizeof *job.inputs)};
    if (!ctx_check_memory(ctx))
        return false;
    order_terms(&job);
    const size_t runs = (job.positions + SUM_LANES - 1) / SUM_LANES;
    return parallel_for(ctx, shape_count(&c->batch) * runs,
                        c->groups * c->columns * terms * SUM_LANES, run_items, &job) &&
           ctx_check_time(ctx);
}
