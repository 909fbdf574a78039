#include "ops/dialects/microsoft/shared/linear.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_as_standard(ctx, node, onnx_dequantize_linear);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_dequantize_linear->prepare(ctx, node, plan);
}

static void propose(op_draft *draft)
{
    onnx_dequantize_linear->propose(draft);
}

const op_def microsoft_dequantize_linear[] = {
    {
        .name = "DequantizeLinear",
        .summary = "(x - x_zero_point) * x_scale.",
        .notes = "It is onnx.DequantizeLinear of opset 21 without blocks, for models of an earlier "
                 "opset.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "dequantize_linear",
        .inputs = PORTS({"x"}, {"x_scale", TYPE_U}, {"x_zero_point", TYPE_T, PORT_OPTIONAL}),
        .outputs = PORTS({"y", TYPE_U}),
        .types = {[TYPE_T] = {LINEAR_CODES | ON_I32}, [TYPE_U] = {ON_F32}},
        .attrs = ATTRS(linear_attrs, LINEAR_AXIS),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
