#include "ops/dialects/microsoft/shared/linear.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_as_standard(ctx, node, onnx_quantize_linear);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_quantize_linear->prepare(ctx, node, plan);
}

static void propose(op_draft *draft)
{
    onnx_quantize_linear->propose(draft);
}

const op_def microsoft_quantize_linear[] = {
    {
        .name = "QuantizeLinear",
        .summary = "x / y_scale, rounded to the nearest even, plus y_zero_point, saturated.",
        .notes =
            "It is onnx.QuantizeLinear of opset 21 without blocks, for models of an earlier opset.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantize_linear",
        .inputs = PORTS({"x"}, {"y_scale"}, {"y_zero_point", TYPE_U, PORT_OPTIONAL}),
        .outputs = PORTS({"y", TYPE_U}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {LINEAR_CODES}},
        .attrs = ATTRS(linear_attrs, LINEAR_AXIS),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
