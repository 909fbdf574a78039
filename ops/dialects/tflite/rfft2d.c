#include <inttypes.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/complex.h"
#include "ops/dialects/tflite/shared/fft/fft.h"
#include "ops/dialects/tflite/shared/moves.h"
#include "ops/families/sum_error.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const int_argument lengths = argument_named(node, "fft_length");
    shape *out = &node->out[0].shape;
    if (!require_rank_between(ctx, node->in, 2, MAX_RANK) ||
        !require_shape(ctx, &node->in[1], &(shape){1, {2}}, "a height and a width"))
        return false;
    *out = node->in[0].shape;
    if (out->rank == RANK_UNKNOWN)
        return true;
    int64_t *sizes = &out->dims[out->rank - 2];
    sizes[0] = sizes[1] = SIZE_UNKNOWN;
    if (!node->in[1].data)
        return true;
    const int64_t height = argument_at(&lengths, 0), width = argument_at(&lengths, 1);
    if (height < 1 || width < 2 || (height & (height - 1)) != 0 || (width & (width - 1)) != 0)
        return fail_argument(ctx, &lengths,
                             "fft_length is %" PRId64 " by %" PRId64
                             "; give powers of two, and a width of 2 or more",
                             height, width);
    sizes[0] = height;
    sizes[1] = width / 2 + 1;
    node->work = (double)shape_product(out, 0, out->rank - 2) * fft_work(height * width);
    return true;
}

typedef struct {
    double re, im;
} complex128;

typedef struct {
    real_fft of_rows, of_columns;
} transforms;

typedef struct {
    const op_ctx *ctx;
    const op_node *node;
    transforms ffts;
    size_t room;         /* in points */
    complex128 *scratch; /* for each worker: the rows' spectra, then two lines */
} fft_job;

static void transform_rows(const fft_job *job, const float *in, complex128 *spectra,
                           complex128 *lines)
{
    const real_fft *fft = &job->ffts.of_rows;
    const size_t given_rows = (size_t)size_from_end(&job->node->in->shape, 1);
    const size_t given_width = (size_t)size_from_end(&job->node->in->shape, 0);
    const size_t width = 2 * fft->half, kept = smaller(width, given_width);
    double *samples = &lines->re;
    pacer pace = {job->ctx};
    for (size_t y = 0; y < job->ffts.of_columns.half && keep_going(&pace, width); y++) {
        memset(samples, 0, width * sizeof *samples);
        for (size_t x = 0; y < given_rows && x < kept; x++)
            samples[x] = in[y * given_width + x];
        fft->run->forward(fft, samples, spectra + y * (fft->half + 1), lines + fft->half);
    }
}

static complex64 narrowed(complex128 x)
{
    return (complex64){settled_f32((float)x.re), settled_f32((float)x.im)};
}

static void transform_slices(void *state, size_t begin, size_t end, size_t worker)
{
    const fft_job *job = state;
    const real_fft *of_columns = &job->ffts.of_columns;
    const shape *given = &job->node->in->shape;
    const size_t height = of_columns->half, bins = job->ffts.of_rows.half + 1;
    const size_t given_size = shape_product(given, given->rank - 2, given->rank);
    complex128 *spectra = job->scratch + worker * job->room, *lines = spectra + height * bins;
    pacer pace = {job->ctx};
    for (size_t slice = begin; slice < end; slice++) {
        complex64 *out = (complex64 *)job->node->out->data + slice * height * bins;
        transform_rows(job, (const float *)job->node->in->data + slice * given_size, spectra,
                       lines);
        for (size_t x = 0; height == 1 && x < bins; x++)
            out[x] = narrowed(spectra[x]);
        for (size_t x = 0; height > 1 && x < bins && keep_going(&pace, height); x++) {
            of_columns->run->of_points(of_columns, spectra + x, bins, lines);
            for (size_t y = 0; y < height; y++)
                out[y * bins + x] = narrowed(lines[y]);
        }
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    fft_job job = {ctx, node, *(const transforms *)state};
    const size_t height = job.ffts.of_columns.half, bins = job.ffts.of_rows.half + 1;
    job.ffts.of_rows.ctx = job.ffts.of_columns.ctx = ctx;
    job.room = height * bins + height + 2 * bins;
    job.scratch = ctx_alloc(ctx, ctx_workers(ctx), job.room * sizeof(complex128));
    return job.scratch &&
           parallel_for(ctx, tensor_count(node->out) / (height * bins),
                        (size_t)fft_work((int64_t)(2 * height * bins)), transform_slices, &job);
}

/* Every bin of a slice sums all of its samples. */
static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const shape *in = &node->in->shape, *out = &node->out->shape;
    const size_t samples = shape_product(in, in->rank - 2, in->rank);
    const size_t bins = shape_product(out, out->rank - 2, out->rank);
    tensor magnitudes;
    if (!magnitudes_of(ctx, node->in, &magnitudes))
        return false;
    for (size_t slice = 0; slice < tensor_count(node->out) / bins; slice++) {
        double total = 0;
        for (size_t i = 0; i < samples; i++)
            total += tensor_real(&magnitudes, slice * samples + i);
        const double atol = sum_error(DT_F32, 1 + ilogb((double)bins), total);
        for (size_t i = 0; i < bins; i++)
            atols[0][slice * bins + i] = atol;
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const size_t height = (size_t)tensor_integer(&node->in[1], 0);
    const size_t width = (size_t)tensor_integer(&node->in[1], 1);
    transforms *ffts = ctx_alloc(ctx, 1, sizeof *ffts);
    *plan = (op_plan){ffts, execute, .bound_sums = bound_sums};
    return ffts && real_fft_plan(ctx, DT_F64, width, false, &ffts->of_rows) &&
           real_fft_plan(ctx, DT_F64, 2 * height, false, &ffts->of_columns);
}

static void propose(op_draft *draft)
{
    const int64_t lengths[] = {1 << rng_between(draft->rng, 0, draft->is_example ? 1 : 3),
                               1 << rng_between(draft->rng, 1, draft->is_example ? 2 : 5)};
    draft->in[0].shape = draft_shape(draft, 2, 4);
    draft_argument(draft, "fft_length", lengths, 2);
    draft_values(draft, &draft->in[0], -4, 4);
}

const op_def tflite_rfft2d[] = {
    {
        .name = "RFFT2D",
        .summary = "The Fourier transform of real numbers over the last two axes.",
        .notes = "The input is cut or padded with zeros to fft_length. Of each row, the bins up "
                 "to half its width are given. It is computed in FP64, as in the runtimes. Which "
                 "bins an infinity or a NaN reaches depends on their order of steps, which "
                 "opserve does not follow.",
        .verified = TFLITE_RUN,
        .meaning = "real_fft_2d",
        .inputs = PORTS({"input"}, {"fft_length", TYPE_U, PORT_VALUE, "Two powers of two."}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}, [TYPE_V] = {ON_C64}},
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
