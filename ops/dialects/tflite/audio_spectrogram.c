#include <sleef.h>
#include <string.h>

#include "ops/dialects/tflite/shared/fft/fft.h"
#include "ops/dialects/tflite/shared/moves.h"

enum { LONGEST_WINDOW = 1 << 30 };

typedef struct {
    int64_t window_size, stride;
    bool magnitude_squared;
} attrs;

static int64_t fft_length(const attrs *a)
{
    return (int64_t)2 << ilogb((double)(a->window_size - 1));
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const shape *in = &node->in[0].shape;
    const bool has_rank = in->rank == 2;
    const int64_t samples = has_rank ? in->dims[0] : SIZE_UNKNOWN;
    const int64_t frames = samples == SIZE_UNKNOWN    ? SIZE_UNKNOWN
                           : samples < a->window_size ? 0
                                                      : 1 + (samples - a->window_size) / a->stride;
    shape *out = &node->out[0].shape;
    *out = (shape){3, {has_rank ? in->dims[1] : SIZE_UNKNOWN, frames, fft_length(a) / 2 + 1}};
    node->work = (double)shape_product(out, 0, 2) * fft_work(fft_length(a));
    return require_rank_between(ctx, node->in, 2, 2);
}

typedef struct {
    real_fft fft;
    const double *window;
} spectrogram;

typedef struct {
    const op_node *node;
    spectrogram own;
    size_t room;     /* the numbers in a spectrum */
    double *scratch; /* for each worker: the samples, their spectrum and the transform's own */
} spectrogram_job;

static void transform_frames(void *state, size_t begin, size_t end, size_t worker)
{
    const spectrogram_job *job = state;
    const attrs *a = job->node->attrs;
    const tensor *input = job->node->in, *output = job->node->out;
    const size_t channels = (size_t)input->shape.dims[1], frames = (size_t)output->shape.dims[1];
    double *samples = job->scratch + 3 * job->room * worker, *spectrum = samples + job->room;
    memset(samples, 0, job->room * sizeof *samples);
    for (size_t item = begin; item < end; item++) {
        const float *in = (const float *)input->data +
                          item % frames * (size_t)a->stride * channels + item / frames;
        float *out = (float *)output->data + item * job->room / 2;
        for (size_t i = 0; i < (size_t)a->window_size; i++)
            samples[i] = in[i * channels] * job->own.window[i];
        job->own.fft.run->forward(&job->own.fft, samples, spectrum, spectrum + job->room);
        for (size_t bin = 0; bin < job->room / 2; bin++) {
            const double re = spectrum[2 * bin], im = spectrum[2 * bin + 1];
            const float power = (float)(re * re + im * im);
            out[bin] = settled_f32(a->magnitude_squared ? power : sqrtf(power));
        }
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    spectrogram_job job = {node, *(const spectrogram *)state};
    job.own.fft.ctx = ctx;
    job.room = 2 * (job.own.fft.half + 1);
    job.scratch = ctx_alloc(ctx, ctx_workers(ctx), 3 * job.room * sizeof(double));
    return job.scratch &&
           parallel_for(ctx, shape_product(&node->out->shape, 0, 2),
                        (size_t)fft_work(fft_length(node->attrs)), transform_frames, &job);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    plan->execute = execute;
    if (tensor_count(node->out) == 0) /* the window may be far longer than the input */
        return true;
    spectrogram *own = ctx_alloc(ctx, 1, sizeof *own);
    double *window = ctx_alloc(ctx, (size_t)a->window_size, sizeof *window);
    if (!own || !window)
        return false;
    for (int64_t i = 0; i < a->window_size && ctx_check_time(ctx); i++)
        window[i] =
            0.5 - 0.5 * Sleef_cinz_cosd1_u10purec(2 * M_PI * (double)i / (double)a->window_size);
    own->window = window;
    plan->state = own;
    return real_fft_plan(ctx, DT_F64, (size_t)fft_length(a), false, &own->fft);
}

static void propose(op_draft *draft)
{
    const attrs *a = draft_attrs(draft);
    if (!a || a->window_size > 4 * draft->max_size)
        return;
    draft->in[0].shape =
        (shape){2, {a->window_size + draft_size(draft), rng_between(draft->rng, 1, 2)}};
    draft_values(draft, &draft->in[0], -1, 1);
}

const op_def tflite_audio_spectrogram[] = {
    {
        .name = "AudioSpectrogram",
        .summary = "The magnitudes of the spectra of overlapping frames of sound.",
        .notes = "A custom operator that the runtimes ship. Each frame gets a periodic Hann "
                 "window, and zeros up to the next power of two. It is computed in FP64.",
        .verified = TFLITE_RUN,
        .meaning = "audio_spectrogram",
        .inputs = PORTS({"input", .doc = "[samples, channels]."}),
        .outputs = PORTS({"output", .doc = "[channels, frames, bins]."}),
        .types[TYPE_T] = {ON_F32},
        .attrs = ATTRS(attrs,
                       {ATTR(attrs, window_size, ATTR_INT), .min = 2, .max = LONGEST_WINDOW,
                        .samples = "4|2|7|16|25", .doc = "The samples in a frame."},
                       {ATTR(attrs, stride, ATTR_INT), .min = 1, .max = INT32_MAX,
                        .samples = "2|1|5|30", .doc = "From the start of one frame to the next."},
                       {ATTR(attrs, magnitude_squared, ATTR_BOOL), .fallback = "0"}),
        .tolerance = WITHIN(1e-5, 1e-7),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
