#include <inttypes.h>

#include "ops/dialects/onnx/shared/spectrum.h"
#include "ops/families/shape_rules.h"

enum { SIGNAL, STEP, WINDOW, LENGTH };

typedef struct {
    bool onesided;
} attrs;

static bool read_frames(op_ctx *ctx, const op_node *node, int64_t *step, int64_t *length)
{
    const tensor *in = node->in;
    if (!require_rank_between(ctx, &in[WINDOW], tensor_is_present(&in[WINDOW]), 1))
        return false;
    const int64_t usual =
        tensor_is_present(&in[WINDOW]) ? size_on(&in[WINDOW], 0) : size_on(&in[SIGNAL], 1);
    return read_size(ctx, &in[STEP], 1, step) &&
           read_transform_length(ctx, &in[LENGTH], usual, length) &&
           require_shaped(ctx, &in[WINDOW], SHAPE_OF(*length), "[frame_length]");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[SIGNAL];
    const bool is_onesided = ((const attrs *)node->attrs)->onesided;
    int64_t step, length;
    /* onnxruntime takes a real signal without its last axis, and exported models rely on that. */
    if (!require_rank_between(ctx, x, 2, 3) || !read_frames(ctx, node, &step, &length) ||
        (x->shape.rank == 3 && !check_signal_parts(ctx, x, false)))
        return false;
    const int64_t samples = size_on(x, 1);
    const bool is_known = samples != SIZE_UNKNOWN && length != SIZE_UNKNOWN && step != SIZE_UNKNOWN;
    if (is_known && length > samples)
        return fail_shape(ctx, x,
                          "signal has %" PRId64 " samples; give at least a frame's %" PRId64,
                          samples, length);
    shape *y = &node->out[0].shape;
    *y = SHAPE_OF(size_on(x, 0), is_known ? (samples - length) / step + 1 : SIZE_UNKNOWN,
                  is_onesided && length != SIZE_UNKNOWN ? length / 2 + 1 : length, 2);
    node->work = (double)shape_product(y, 0, 2) * fourier_work((double)length);
    node->tolerance = sum_tolerance(x->dtype);
    return true;
}

typedef struct {
    tensor signal; /* of rank 3 */
    const tensor *window;
    spectrum_sink sink;
    int64_t step, length;
} frames;

static void load(const void *args, size_t number, complex_value *signal)
{
    const frames *f = args;
    const size_t count = (size_t)f->sink.out->shape.dims[1];
    const size_t first =
        number / count * (size_t)f->signal.shape.dims[1] + number % count * (size_t)f->step;
    for (size_t n = 0; n < (size_t)f->length; n++) {
        const complex_value value = signal_value(&f->signal, first + n);
        const double weight = tensor_is_present(f->window) ? tensor_real(f->window, n) : 1;
        signal[n] =
            term_for(&f->sink, (complex_value){value.real * weight, value.imaginary * weight});
    }
}

static void store(const void *args, size_t number, const complex_value *spectrum)
{
    const frames *f = args;
    const size_t bins = (size_t)f->sink.out->shape.dims[2];
    store_spectrum(&f->sink, spectrum, bins, number * bins, 1, 1, false);
}

/* Without `atols`, it fills the output. */
static bool transform(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    frames f = {node->in[SIGNAL], &node->in[WINDOW], {&node->out[0], atols ? atols[0] : NULL}};
    if (f.signal.shape.rank == 2)
        f.signal.shape.dims[f.signal.shape.rank++] = 1;
    return read_frames(ctx, node, &f.step, &f.length) &&
           fourier_transform(ctx, &(fourier_batch){shape_product(&node->out[0].shape, 0, 2),
                                                   (size_t)f.length, load, store, &f});
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    return transform(ctx, node, state, NULL);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){.execute = execute, .bound_sums = transform};
    return true;
}

static void propose(op_draft *draft)
{
    const attrs *a = draft_attrs(draft);
    const int64_t samples = draft_size(draft), length = rng_between(draft->rng, 1, samples);
    const int64_t parts = a && a->onesided ? 1 : rng_between(draft->rng, 1, 2);
    if (!tensor_is_present(&draft->in[WINDOW]))
        draft->in[LENGTH].dtype = draft->in[STEP].dtype;
    draft_input(draft, SIGNAL, SHAPE_OF(draft_small_size(draft, 2), samples, parts), -4, 4);
    draft_input(draft, STEP, (shape){0}, 1, 4);
    draft_input(draft, WINDOW, SHAPE_OF(length), 0, 1);
    draft_input(draft, LENGTH, (shape){0}, (double)length, (double)length);
}

const op_def onnx_stft[] = ONNX_VERSIONS(
    (SINCE(17, ON_FLOATS)), .name = "STFT",
    .summary = "The Fourier transform of each windowed frame of a signal.", .notes = SPECTRUM_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "stft",
    .inputs = PORTS({"signal", .doc = "[batch, samples, 1 for real or 2 for complex]"},
                    {"frame_step", TYPE_U, PORT_VALUE}, {"window", TYPE_T, PORT_OPTIONAL},
                    {"frame_length", TYPE_U, PORT_OPTIONAL | PORT_VALUE,
                     "The window's, or else the signal's, if left out."}),
    .outputs = PORTS({"output", .doc = "[batch, frames, frequencies, 2]"}),
    .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(attrs, {ATTR(attrs, onesided, ATTR_BOOL), .fallback = "1",
                           .doc = "Only the first frame_length / 2 + 1 frequencies are kept."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
