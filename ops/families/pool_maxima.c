#include "ops/families/pool_maxima.h"

#include <math.h>
#include <string.h>

#include "ops/kernels/maxima.h"

/* A band should fit the first-level cache. One of a single row may be larger. */
enum { BAND_BYTES = 24 << 10, MOST_BAND_BYTES = 512 << 10, MOST_TAPS = 256 };

/* How much of the padded input `outputs` neighbouring outputs read. */
static double reach(const window_axis *a, size_t outputs)
{
    return (double)(outputs - 1) * (double)a->stride + (double)window_extent(a);
}

/* Padding is work here, and so is all that lies between dilated taps or between windows. */
static bool is_compact(const window_axis *a)
{
    return a->input > 0 && a->output > 0 && a->before >= 0 && a->before < a->kernel &&
           a->dilation == 1 && a->stride <= a->kernel && a->kernel <= 2 * a->input;
}

bool padded_pool_prepare(op_ctx *ctx, const pool_spec *spec, dtype type, size_t inner,
                         padded_pool *p)
{
    static const window_axis single = {
        .input = 1, .kernel = 1, .stride = 1, .dilation = 1, .output = 1};
    const window *w = &spec->window;
    *p = (padded_pool){.rows = w->rank == 2 ? w->axes[0] : single,
                       .columns = w->axes[w->rank - 1],
                       .inner = inner};
    if (spec->kind != TALLY_GREATEST || !KERNEL(ctx->isa, maxima)->on[type] || w->rank > 2 ||
        inner == 0 || window_volume(w) > MOST_TAPS || !is_compact(&p->rows) ||
        !is_compact(&p->columns))
        return true;
    double width = reach(&p->columns, (size_t)p->columns.output) * (double)inner;
    double line_bytes = width * (double)dtype_size(type);
    if (line_bytes * (double)p->rows.kernel > MOST_BAND_BYTES)
        return true;
    size_t *starts = ctx_alloc(ctx, (size_t)window_volume(w), sizeof *starts);
    if (!starts)
        return false;
    p->width = (size_t)width;
    p->tap_starts = starts;
    for (size_t row = 0; row < (size_t)p->rows.kernel; row++)
        for (size_t column = 0; column < (size_t)p->columns.kernel; column++)
            *starts++ = row * p->width + column * inner;
    /* With fewer than a few rows in a band, most lines would be copied twice. */
    double fitting =
        (BAND_BYTES / line_bytes - (double)p->rows.kernel) / (double)p->rows.stride + 1;
    p->band_height = smaller((size_t)fmax(fitting, 3), (size_t)p->rows.output);
    return true;
}

typedef struct {
    const op_node *node;
    const pool_spec *spec;
    const tallier *tallier;
    const padded_pool *plan;
    size_t size, bands;
    char *scratch; /* for each worker: the padded band, and then its outputs */
    size_t padded_bytes, scratch_bytes;
} padded_job;

/* The padding beside the lines stays from one band to the next. */
static void copy_band(const padded_job *job, size_t plane, size_t first_row, size_t rows, char *to)
{
    const padded_pool *p = job->plan;
    size_t line = (size_t)p->columns.input * p->inner,
           before = (size_t)p->columns.before * p->inner;
    const char *in = job->node->in[0].data;
    int64_t source = window_source(&p->rows, (int64_t)first_row, 0);
    for (int64_t end = source + (int64_t)reach(&p->rows, rows); source < end; source++) {
        if (source < 0 || source >= p->rows.input)
            tally_start(job->tallier, to, p->width);
        else
            memcpy(to + before * job->size,
                   in + (plane * (size_t)p->rows.input + (size_t)source) * line * job->size,
                   smaller(line, p->width - before) * job->size);
        to += p->width * job->size;
    }
}

static maxima_span span_of(const padded_job *job, const char *padded, size_t rows, char *results)
{
    const padded_pool *p = job->plan;
    size_t outputs = (size_t)p->columns.output, stride = (size_t)p->columns.stride;
    bool is_one_run = stride == 1 || (stride == 2 && p->inner == 1 && job->size == sizeof(float));
    return (maxima_span){.out = results,
                         .in = padded,
                         .lines = rows,
                         .line_step = (size_t)p->rows.stride * p->width,
                         .groups = is_one_run ? 1 : outputs,
                         .group_step = stride * p->inner,
                         .count = is_one_run ? outputs * p->inner : p->inner,
                         .step = is_one_run ? stride : 1,
                         .tap_starts = p->tap_starts,
                         .taps = (size_t)(p->rows.kernel * p->columns.kernel)};
}

static void pool_bands(void *state, size_t begin, size_t end, size_t worker)
{
    const padded_job *job = state;
    const padded_pool *p = job->plan;
    const tallier *t = job->tallier;
    char *padded = job->scratch + worker * job->scratch_bytes,
         *results = padded + job->padded_bytes;
    size_t height = (size_t)p->rows.output, line = (size_t)p->columns.output * p->inner;
    tally_start(t, padded, job->padded_bytes / job->size);
    for (size_t item = begin; item < end; item++) {
        size_t plane = item / job->bands, first_row = item % job->bands * p->band_height;
        size_t rows = smaller(p->band_height, height - first_row);
        copy_band(job, plane, first_row, rows, padded);
        const maxima_span span = span_of(job, padded, rows, results);
        KERNEL(t->isa, maxima)->on[t->stored](&span);
        char *out =
            (char *)job->node->out[0].data + (plane * height + first_row) * line * job->size;
        if (job->spec->clamps)
            KERNEL(t->isa, clamp)
                ->on[t->stored](&(row){rows * line, {results}, out, &job->spec->range});
        else
            memcpy(out, results, rows * line * job->size);
    }
}

static size_t with_slack(size_t bytes)
{
    return parts_of(bytes + 2 * (size_t)MAXIMA_SLACK, ARENA_ALIGNMENT) * ARENA_ALIGNMENT;
}

bool padded_pool_run(op_ctx *ctx, const op_node *node, const pool_spec *spec, const tallier *t,
                     const padded_pool *p)
{
    size_t line = (size_t)p->columns.output * p->inner, height = (size_t)p->rows.output;
    padded_job job = {node, spec, t, p, dtype_size(t->stored), parts_of(height, p->band_height)};
    size_t padded = (size_t)reach(&p->rows, p->band_height) * p->width;
    job.padded_bytes = with_slack(padded * job.size);
    job.scratch_bytes = job.padded_bytes + with_slack(p->band_height * line * job.size);
    job.scratch = ctx_alloc(ctx, ctx_workers(ctx), job.scratch_bytes);
    size_t planes = tensor_count(&node->out[0]) / line / height;
    return job.scratch && parallel_for(ctx, planes * job.bands, padded * job.size / sizeof(float),
                                       pool_bands, &job);
}
