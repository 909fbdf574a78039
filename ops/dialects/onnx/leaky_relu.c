#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/leaky.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return leaky_plan(ctx, node, plan, ((const attrs *)node->attrs)->alpha, ZERO_PASSES);
}

const op_def onnx_leaky_relu[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(16, ON_FLOATS)), .name = "LeakyRelu",
    .summary = "alpha * X where X < 0, otherwise X.",
    .notes = "alpha defaults to 0.01, not to 0 as in the other dialects. Zeros pass through with "
             "their sign, as in mindspore.LeakyRelu; tflite and circle multiply them. FP16 is "
             "multiplied by the FP32 alpha, which MindSpore rounds to FP16 first.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "leaky_relu", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "0.01",
                           .doc = "The slope; may be negative or above 1.",
                           .samples = "0.5|0.25|0.15|0.03|1.7|-0.6", .role = ROLE_SLOPE}),
    .infer = infer_like_input, .prepare = prepare);
