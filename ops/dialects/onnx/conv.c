#include "ops/dialects/onnx/shared/conv.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    convolution conv;
    return onnx_convolution(ctx, node, 1, 2, &conv) && convolution_infer(ctx, node, &conv);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    convolution conv;
    if (!onnx_convolution(ctx, node, 1, 2, &conv))
        return false;
    contraction c = convolution_contraction(node, &conv);
    c.reads_padding = true;
    return float_contraction_plan(ctx, node, plan, &c, PLAIN_FLOATS);
}

static void propose(op_draft *draft)
{
    layer_draft layer = onnx_draft_convolution(draft, 1, 2, false);
    draft_layer_values(draft, &layer);
}

const op_def onnx_conv[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Conv",
    .summary = "Convolution over any number of spatial axes, plus a bias.",
    .notes =
        "Padding is zeros that are multiplied, so an infinite weight on it gives NaN. " SUM_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "conv",
    .inputs = PORTS({"X", .doc = ONNX_CONV_INPUT_DOC}, {"W", .doc = ONNX_CONV_WEIGHTS_DOC},
                    {"B", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"Y"}), .attrs = ATTRS(onnx_conv_attrs, ONNX_CONV_ATTRS),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
