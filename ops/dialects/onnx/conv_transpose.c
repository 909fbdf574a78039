#include <inttypes.h>

#include "ops/dialects/onnx/shared/conv.h"

/* The output's size before any of it is cropped as padding. */
static bool full_size(op_ctx *ctx, const op_node *node, const window_axis *a, int axis,
                      int64_t *size)
{
    const onnx_conv_attrs *attrs = node->attrs;
    int64_t extra = attrs->output_padding.count > 0 ? attrs->output_padding.values[axis] : 0;
    if (extra >= a->stride && extra >= a->dilation)
        return fail_attribute(ctx, "output_padding",
                              "output_padding is %" PRId64 " on spatial axis %d, where the stride "
                              "is %" PRId64 "; give less than the stride or the dilation",
                              extra, axis, a->stride);
    if (a->input < 1 || a->input > INT32_MAX || a->kernel < 1 || a->kernel > INT32_MAX)
        return fail_shape(ctx, &node->in[0],
                          "X has size %" PRId64 " and W %" PRId64
                          " on spatial axis %d; give 1 to %d",
                          a->input, a->kernel, axis, INT32_MAX);
    *size = (a->input - 1) * a->stride + window_extent(a) + extra;
    return true;
}

static bool resolve_axis(op_ctx *ctx, const op_node *node, window *w, int axis)
{
    int_list wanted = ((const onnx_conv_attrs *)node->attrs)->output_shape;
    window_axis *a = &w->axes[axis];
    a->output = wanted.count > 0 ? wanted.values[axis] : SIZE_UNKNOWN;
    int64_t full = 0;
    if (a->input == SIZE_UNKNOWN || a->kernel == SIZE_UNKNOWN)
        return true;
    if (!full_size(ctx, node, a, axis, &full))
        return false;
    if (wanted.count == 0 && w->padding == PADDING_EXPLICIT) {
        a->output = full - a->before - a->after;
        return a->output > 0 ||
               fail_attribute(ctx, "pads",
                              "pads take %" PRId64 " from spatial axis %d, but the output has only "
                              "%" PRId64 " there; give less",
                              a->before + a->after, axis, full);
    }
    if (wanted.count == 0)
        a->output = a->input * a->stride < full ? a->input * a->stride : full;
    int64_t total = full > a->output ? full - a->output : 0;
    a->before = (total + (w->padding != PADDING_SAME_UPPER)) / 2;
    return true;
}

static bool describe(op_ctx *ctx, const op_node *node, convolution *conv)
{
    const onnx_conv_attrs *a = node->attrs;
    if (!onnx_transposed_convolution(ctx, node, conv))
        return false;
    int rank = conv->window.rank;
    if (rank != RANK_UNKNOWN &&
        (!onnx_check_list(ctx, "output_padding", a->output_padding, rank, rank) ||
         !onnx_check_list(ctx, "output_shape", a->output_shape, rank, rank)))
        return false;
    for (int axis = 0; axis < rank; axis++)
        if (!resolve_axis(ctx, node, &conv->window, axis))
            return false;
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    convolution conv;
    return describe(ctx, node, &conv) && convolution_infer(ctx, node, &conv);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    convolution conv;
    if (!describe(ctx, node, &conv))
        return false;
    contraction c = convolution_contraction(node, &conv);
    return float_contraction_plan(ctx, node, plan, &c, PLAIN_FLOATS);
}

static void propose(op_draft *draft)
{
    layer_draft layer = onnx_draft_convolution(draft, 1, 2, true);
    draft_layer_values(draft, &layer);
    const onnx_conv_attrs *a = draft_attrs(draft);
    size_t rank = (size_t)layer.input->shape.rank - 2;
    if (!a || a->window.strides.count != rank || draft->is_example)
        return;
    int64_t extra[MAX_WINDOW_RANK], sizes[MAX_WINDOW_RANK];
    for (size_t i = 0; i < rank; i++) {
        int64_t stride = a->window.strides.values[i], kernel = layer.weights->shape.dims[2 + i];
        extra[i] = rng_between(draft->rng, 0, stride - 1);
        sizes[i] =
            (layer.input->shape.dims[2 + i] - 1) * stride + rng_between(draft->rng, 1, kernel);
    }
    if (rng_one_in(draft->rng, 3))
        draft_set_ints(draft, "output_padding", extra, rank);
    if (rng_one_in(draft->rng, 4))
        draft_set_ints(draft, "output_shape", sizes, rank);
}

const op_def onnx_conv_transpose[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "ConvTranspose",
    .summary = "Adds each input position's product with the weights into a larger output.",
    .notes =
        "As in onnxruntime, every opset splits an odd padding as opset 11 does, and SAME never "
        "makes the output larger than it is unpadded. " SUM_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "conv_transpose",
    .inputs = PORTS({"X", .doc = ONNX_CONV_INPUT_DOC},
                    {"W", .doc = "[channels, output channels / group, kernel...]"},
                    {"B", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"Y"}),
    .attrs =
        ATTRS(onnx_conv_attrs, ONNX_CONV_ATTRS,
              {ATTR(onnx_conv_attrs, output_padding, ATTR_INTS), .optional = true, .max = INT32_MAX,
               .doc = "Added to the end of each spatial axis; 0 if left out."},
              {ATTR(onnx_conv_attrs, output_shape, ATTR_INTS), .optional = true, .min = 1,
               .max = INT32_MAX,
               .doc = "The output's spatial sizes; it decides the padding instead of pads."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
