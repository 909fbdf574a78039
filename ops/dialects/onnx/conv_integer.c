#include "ops/dialects/onnx/shared/integer_layer.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_integer_conv(ctx, node, SUMS_ONLY);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return prepare_integer_conv(ctx, node, plan, SUMS_ONLY);
}

static void propose(op_draft *draft)
{
    propose_integer_conv(draft, SUMS_ONLY);
}

const op_def onnx_conv_integer[] = ONNX_VERSIONS(
    (SINCE(10, ONNX_BYTES)), .name = "ConvInteger",
    .summary = "Convolution of bytes less their zero points, giving INT32 sums.",
    .notes = SUMS_ONLY_NOTES, .meaning = "conv_integer",
    .inputs = PORTS({"x", .doc = ONNX_CONV_INPUT_DOC}, {"w", TYPE_U, .doc = ONNX_CONV_WEIGHTS_DOC},
                    {"x_zero_point", TYPE_T, PORT_OPTIONAL | PORT_VALUE},
                    {"w_zero_point", TYPE_U, PORT_OPTIONAL | PORT_VALUE}),
    .outputs = PORTS({"y", TYPE_V}), .types[TYPE_U].accepted = ONNX_BYTES,
    .types[TYPE_V].accepted = ON_I32, .attrs = ATTRS(onnx_conv_attrs, ONNX_CONV_ATTRS),
    .verified = ONNX_VERIFIED, .infer = infer, .prepare = prepare, .propose = propose);
