#include "ops/dialects/onnx/shared/spectrum.h"
#include "ops/families/shape_rules.h"

enum { INPUT, LENGTH };

typedef struct {
    bool inverse, onesided;
    int64_t axis;
} attrs;

/* -1 while it is not known. */
static bool read_axis(op_ctx *ctx, const op_node *node, int *axis)
{
    const int rank = node->in[INPUT].shape.rank;
    const int_argument given = argument_named(node, "axis");
    *axis = given.is_given ? -1 : rank - 2;
    if (!given.is_given || !given.is_known)
        return true;
    return require_count(ctx, &given, 1, "the axis") && resolve_axis(ctx, &given, 0, rank, axis) &&
           (*axis < rank - 1 ||
            fail_argument(ctx, &given,
                          "axis names that of the real and imaginary parts; give an earlier one"));
}

static bool read_length(op_ctx *ctx, const op_node *node, int axis, int64_t *length)
{
    const attrs *a = node->attrs;
    const int64_t size = node->in[INPUT].shape.dims[axis];
    const bool has_half = a->inverse && a->onesided && size > 0;
    return read_transform_length(ctx, &node->in[LENGTH],
                                 has_half ? size_product(2, size - 1) : size, length);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const tensor *x = &node->in[INPUT];
    shape *y = &node->out[0].shape;
    int axis;
    int64_t length;
    node->tolerance = sum_tolerance(x->dtype);
    if (x->shape.rank == RANK_UNKNOWN)
        return true;
    if (!require_rank_between(ctx, x, 2, MAX_RANK) ||
        !check_signal_parts(ctx, x, a->onesided && !a->inverse) || !read_axis(ctx, node, &axis))
        return false;
    if (axis < 0)
        return shape_of_rank(ctx, &node->out[0], x->shape.rank, y);
    if (!read_length(ctx, node, axis, &length))
        return false;
    *y = x->shape;
    y->dims[y->rank - 1] = a->inverse && a->onesided ? 1 : 2;
    y->dims[axis] = 1;
    node->work = (double)shape_count(y) * fourier_work((double)length);
    y->dims[axis] = a->onesided && !a->inverse && length != SIZE_UNKNOWN ? length / 2 + 1 : length;
    return true;
}

typedef struct {
    const op_node *node;
    spectrum_sink sink;
    size_t length, given, kept; /* of the transform, and of a line of the input and the output */
    size_t inner;               /* numbers between a line's neighbours */
} lines;

/* An inverse transform is a forward one between two conjugations. */
static void load(const void *args, size_t number, complex_value *signal)
{
    const lines *l = args;
    const attrs *a = l->node->attrs;
    const size_t first = number / l->inner * l->given * l->inner + number % l->inner;
    for (size_t n = 0; n < l->length; n++) {
        const bool is_mirrored = a->inverse && a->onesided && n > l->length / 2;
        const size_t source = is_mirrored ? l->length - n : n;
        complex_value value = {0};
        if (source < l->given)
            value = signal_value(&l->node->in[INPUT], first + source * l->inner);
        if (a->inverse && !is_mirrored)
            value.imaginary = -value.imaginary;
        signal[n] = term_for(&l->sink, value);
    }
}

static void store(const void *args, size_t number, const complex_value *spectrum)
{
    const lines *l = args;
    const bool is_inverse = ((const attrs *)l->node->attrs)->inverse;
    store_spectrum(&l->sink, spectrum, l->kept,
                   number / l->inner * l->kept * l->inner + number % l->inner, l->inner,
                   is_inverse ? 1 / (double)l->length : 1, is_inverse);
}

/* Without `atols`, it fills the output. */
static bool transform(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const shape *x = &node->in[INPUT].shape;
    int axis;
    int64_t length;
    if (!read_axis(ctx, node, &axis) || !read_length(ctx, node, axis, &length))
        return false;
    const lines l = {.node = node,
                     .sink = {&node->out[0], atols ? atols[0] : NULL},
                     .length = (size_t)length,
                     .given = (size_t)x->dims[axis],
                     .kept = (size_t)node->out[0].shape.dims[axis],
                     .inner = shape_product(x, axis + 1, x->rank - 1)};
    return fourier_transform(
        ctx, &(fourier_batch){shape_product(x, 0, axis) * l.inner, l.length, load, store, &l});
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
    enum { AXIS = 2, LONG_ENOUGH_FOR_EVERY_METHOD = 70 };
    const attrs *a = draft_attrs(draft);
    shape x = draft_shape(draft, 3, 4);
    x.dims[x.rank - 1] = a && a->onesided ? 1 + a->inverse : rng_between(draft->rng, 1, 2);
    draft_input(draft, INPUT, x, -4, 4);
    draft_input(draft, LENGTH, (shape){0}, 1, LONG_ENOUGH_FOR_EVERY_METHOD);
    const double axis = (double)rng_between(draft->rng, 1, x.rank - 2);
    draft_input(draft, AXIS, (shape){0}, axis, axis);
    draft_set_int(draft, "axis", (int64_t)axis);
}

#define COMMON_ATTRS                                                                               \
    {ATTR(attrs, inverse, ATTR_BOOL), .fallback = "0",                                             \
     .doc = "The inverse transform, which divides by the length."},                                \
    {                                                                                              \
        ATTR(attrs, onesided, ATTR_BOOL),                                                          \
            .fallback = "0",                                                                       \
            .doc =                                                                                 \
                "The signal is real, and its spectrum has only the first length / 2 + 1 values."   \
    }
#define COMMON_INPUTS                                                                              \
    {"input", .doc = "Its last axis has a real part, and perhaps an imaginary one."},              \
    {                                                                                              \
        "dft_length", TYPE_U, PORT_OPTIONAL | PORT_VALUE,                                          \
            "The input is cut to it, or padded with 0."                                            \
    }

const op_def onnx_dft[] = ONNX_VERSIONS(
    (SINCE(17, ON_FLOATS, .inputs = PORTS(COMMON_INPUTS),
           .attrs =
               ATTRS(attrs, COMMON_ATTRS,
                     {ATTR(attrs, axis, ATTR_INT), .fallback = "1", .doc = "The signal's axis."})),
     SINCE(20, ON_FLOATS)),
    .name = "DFT", .summary = "The discrete Fourier transform along one axis.",
    .notes = SPECTRUM_NOTES " A one-sided inverse cuts or pads its input to dft_length / 2 + 1 "
                            "values, as NumPy does; onnxruntime does not.",
    .verified = ONNX_VERIFIED, .meaning = "dft",
    .inputs = PORTS(COMMON_INPUTS, {"axis", TYPE_V, PORT_OPTIONAL | PORT_VALUE, "-2 if left out."}),
    .outputs = PORTS({"output"}), .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .types[TYPE_V].accepted = ON_I64, .attrs = ATTRS(attrs, COMMON_ATTRS),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
