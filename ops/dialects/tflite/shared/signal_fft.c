#include "ops/dialects/tflite/shared/signal_fft.h"

#include <inttypes.h>
#include <string.h>

#include "ops/dialects/tflite/shared/fft/fft.h"

bool infer_signal_fft(op_ctx *ctx, op_node *node)
{
    const int64_t length = ((const fft_options *)node->attrs)->fft_length,
                  given = last_size(node->in);
    const bool is_inverse = node->def->variant == INVERSE_FFT;
    if (length < 4 || !is_fft_length(length))
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "fft_length",
                        "opserve lacks fft_length %" PRId64
                        "; give an even one, 4 or more, that has no "
                        "prime factor above 5",
                        length);
    if (!require_rows(ctx, node->in))
        return false;
    if (is_inverse ? sizes_differ(given, length + 2) : given > length)
        return fail_shape(ctx, node->in, "input has rows of %" PRId64 "; give %s%" PRId64, given,
                          is_inverse ? "" : "at most ", is_inverse ? length + 2 : length);
    node->out[0].shape = with_last_size(node->in, is_inverse ? length : length + 2);
    node->work = (double)tensor_count(node->out) / (double)length * fft_work(length);
    return true;
}

typedef struct {
    const op_node *node;
    real_fft fft;
    size_t room;   /* the bytes of a spectrum */
    char *scratch; /* for each worker: a padded row, and the transform's own */
} fft_job;

/* Integers have been divided by the length on their way. */
static void finish_floats(const real_fft *fft, float *values, size_t count)
{
    const float length = (float)(2 * fft->half);
    for (size_t i = 0; fft->is_inverse && i < count; i++)
        values[i] /= length;
    for (size_t i = 0; i < count; i++)
        values[i] = settled_f32(values[i]);
}

static void transform_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const fft_job *job = state;
    const real_fft *fft = &job->fft;
    const tensor *input = job->node->in, *output = job->node->out;
    const size_t size = dtype_size(input->dtype), made = (size_t)last_size(output);
    const size_t given = (size_t)last_size(input) * size;
    char *padded = job->scratch + 2 * job->room * worker;
    memset(padded + given, 0, job->room - given);
    for (size_t row = begin; row < end; row++) {
        void *out = (char *)output->data + row * made * size;
        memcpy(padded, (const char *)input->data + row * given, given);
        (fft->is_inverse ? fft->run->inverse : fft->run->forward)(fft, padded, out,
                                                                  padded + job->room);
        if (output->dtype == DT_F32)
            finish_floats(fft, out, made);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    fft_job job = {node, *(const real_fft *)state};
    job.fft.ctx = ctx;
    job.room = 2 * (job.fft.half + 1) * dtype_size(node->in->dtype);
    job.scratch = ctx_alloc(ctx, ctx_workers(ctx), 2 * job.room);
    return job.scratch &&
           parallel_for(ctx, tensor_count(node->out) / (size_t)last_size(node->out),
                        (size_t)fft_work(2 * (int64_t)job.fft.half), transform_rows, &job);
}

bool prepare_signal_fft(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const size_t length = (size_t)((const fft_options *)node->attrs)->fft_length;
    real_fft *fft = ctx_alloc(ctx, 1, sizeof *fft);
    *plan = (op_plan){fft, execute};
    return fft &&
           real_fft_plan(ctx, node->in[0].dtype, length, node->def->variant == INVERSE_FFT, fft);
}

void propose_signal_fft(op_draft *draft)
{
    const fft_options *o = draft_attrs(draft);
    if (!o || o->fft_length > 4 * draft->max_size)
        return;
    tensor *input = draft->in;
    const int64_t missing =
        rng_one_in(draft->rng, 2) ? 0 : rng_between(draft->rng, 0, o->fft_length / 2);
    const int64_t length =
        draft->def->variant == INVERSE_FFT ? o->fft_length + 2 : o->fft_length - missing;
    const double reach = input->dtype == DT_F32
                             ? 1
                             : (double)dtype_max(input->dtype) / (input->dtype == DT_I32 ? 2 : 1);
    input->shape = rng_one_in(draft->rng, 2) ? (shape){1, {length}} : (shape){2, {2, length}};
    draft_values(draft, input, -reach, reach);
}
