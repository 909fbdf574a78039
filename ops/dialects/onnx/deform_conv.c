#include "ops/dialects/onnx/shared/conv.h"
#include "ops/families/interpolation.h"
#include "ops/families/shape_rules.h"

enum { X, WEIGHTS, OFFSET, BIAS, MASK };

typedef struct {
    onnx_conv_attrs conv;
    int64_t offset_group;
} attrs;

/* [batch, offset_group * taps * each, output sizes...] */
static shape shape_by_tap(const window *w, int64_t batch, int64_t offset_groups, int64_t each)
{
    int64_t channels = offset_groups * each;
    for (int axis = 0; axis < w->rank; axis++)
        channels = size_product(channels, w->axes[axis].kernel);
    return onnx_window_shape(w, batch, channels);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const int64_t groups = ((const attrs *)node->attrs)->offset_group;
    convolution conv;
    int64_t channels_per_group;
    if (!onnx_convolution(ctx, node, WEIGHTS, BIAS, &conv) || !convolution_infer(ctx, node, &conv))
        return false;
    const window *w = &conv.window;
    node->work *= ldexp(1, w->rank);
    return split_size(ctx, &node->in[X], 1, groups, "offset_group", &channels_per_group) &&
           require_shaped(ctx, &node->in[OFFSET], shape_by_tap(w, conv.batch, groups, w->rank),
                          "[batch, offset_group * taps * spatial rank, output sizes...]") &&
           require_shaped(ctx, &node->in[MASK], shape_by_tap(w, conv.batch, groups, 1),
                          "[batch, offset_group * taps, output sizes...]");
}

/* Adds one input channel's terms. `weight` is the index of its first weight. */
static void add_channel(const point *p, int64_t channel, size_t weight, real_sum *sum)
{
    const convolution *conv = p->args;
    const window *w = &conv->window;
    const tensor *in = p->node->in;
    const int64_t groups = ((const attrs *)p->node->attrs)->offset_group;
    const size_t area = shape_product(&p->node->out[0].shape, 2, 2 + w->rank);
    const size_t taps = shape_product(&in[WEIGHTS].shape, 2, 2 + w->rank), place = p->index % area;
    const int64_t group = p->at[0] * groups + channel / (conv->input_channels / groups);
    int64_t tap[MAX_RANK] = {0};
    for (size_t i = 0; i < taps && keep_going(p->pace, 1u << w->rank); i++) {
        const size_t row = (size_t)group * taps + i;
        neighbours axes[MAX_RANK];
        for (int axis = 0; axis < w->rank; axis++) {
            const double offset =
                tensor_real(&in[OFFSET], (row * (size_t)w->rank + (size_t)axis) * area + place);
            const double plain = (double)window_source(&w->axes[axis], p->at[2 + axis], tap[axis]);
            axes[axis] =
                linear_neighbours(in_lane(in[X].dtype, plain + offset), w->axes[axis].input);
        }
        const double mask =
            tensor_is_present(&in[MASK]) ? tensor_real(&in[MASK], row * area + place) : 1;
        add_scaled(sum, mask * tensor_real(&in[WEIGHTS], weight + i),
                   interpolate(&in[X], (size_t)(p->at[0] * conv->input_channels + channel), axes));
        next_position(tap, in[WEIGHTS].shape.dims + 2, w->rank);
    }
}

static real_sum convolved(const point *p)
{
    const convolution *conv = p->args;
    const tensor *weights = &p->node->in[WEIGHTS], *bias = &p->node->in[BIAS];
    const int64_t depth = weights->shape.dims[1];
    const int64_t first = p->at[1] / (conv->output_channels / conv->groups) * depth;
    const size_t taps = shape_product(&weights->shape, 2, weights->shape.rank);
    real_sum sum = one_term(tensor_is_present(bias) ? tensor_real(bias, (size_t)p->at[1]) : 0);
    for (int64_t i = 0; i < depth && keep_going(p->pace, 1); i++)
        add_channel(p, first + i, (size_t)(p->at[1] * depth + i) * taps, &sum);
    return sum;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *weights = &node->in[WEIGHTS].shape;
    const double terms = (double)shape_product(weights, 1, weights->rank);
    convolution conv;
    return onnx_convolution(ctx, node, WEIGHTS, BIAS, &conv) &&
           points_plan(ctx, plan, &(point_spec){convolved, .terms = terms, ARGS(conv)});
}

static void propose(op_draft *draft)
{
    const int64_t batch = draft_small_size(draft, 2), groups = draft_small_size(draft, 2);
    const int64_t offset_groups = draft_small_size(draft, 2);
    const int64_t outputs = groups * draft_small_size(draft, 2);
    window w = {.rank = 2};
    int64_t strides[2], dilations[2], pads[4];
    for (int i = 0; i < w.rank; i++) {
        window_axis *a = &w.axes[i];
        *a = draft_window_axis(draft, true);
        strides[i] = a->stride;
        dilations[i] = a->dilation;
        pads[i] = pads[2 + i] = rng_between(draft->rng, 0, 1);
        a->input = a->input > window_extent(a) + 3 ? window_extent(a) + 3 : a->input;
        a->output = (a->input + 2 * pads[i] - window_extent(a)) / a->stride + 1;
    }
    draft_set_ints(draft, "strides", strides, 2);
    draft_set_ints(draft, "dilations", dilations, 2);
    draft_set_ints(draft, "pads", pads, 4);
    draft_set_int(draft, "group", groups);
    draft_set_int(draft, "offset_group", offset_groups);
    const window_axis *a = w.axes;
    draft_input(draft, X, SHAPE_OF(batch, groups * offset_groups, a[0].input, a[1].input), -4, 4);
    draft_input(draft, WEIGHTS, SHAPE_OF(outputs, offset_groups, a[0].kernel, a[1].kernel), -1, 1);
    draft_input(draft, OFFSET, shape_by_tap(&w, batch, offset_groups, w.rank), -2, 2);
    draft_input(draft, BIAS, SHAPE_OF(outputs), -2, 2);
    draft_input(draft, MASK, shape_by_tap(&w, batch, offset_groups, 1), 0, 1);
}

const op_def onnx_deform_conv[] = ONNX_VERSIONS(
    (SINCE(19, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "DeformConv",
    .summary = "A convolution whose taps move by an offset, and sample X by linear interpolation.",
    .notes = "Each element is summed by itself in FP64, which is far slower than Conv.",
    .verified = ONNX_VERIFIED, .meaning = "deformable_conv",
    .inputs =
        PORTS({"X", .doc = ONNX_CONV_INPUT_DOC}, {"W", .doc = ONNX_CONV_WEIGHTS_DOC},
              {"offset", .doc = "[batch, offset_group * taps * spatial rank, output sizes...]"},
              {"B", TYPE_T, PORT_OPTIONAL},
              {"mask", TYPE_T, PORT_OPTIONAL, "A factor for each tap's sample."}),
    .outputs = PORTS({"Y"}),
    .attrs =
        ATTRS(attrs, ONNX_WINDOW_LIST(kernel_shape, 1, "Taken from W if left out."), ONNX_PADS,
              ONNX_STRIDES, ONNX_DILATIONS,
              {ATTR(onnx_conv_attrs, group, ATTR_INT), .fallback = "1", .min = 1, .max = INT32_MAX,
               .doc = "As in Conv."},
              {ATTR(attrs, offset_group, ATTR_INT), .fallback = "1", .min = 1, .max = INT32_MAX,
               .doc = "The channels are split into this many groups, each with its offsets."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
