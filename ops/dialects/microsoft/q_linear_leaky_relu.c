#include "ops/dialects/microsoft/shared/qlinear.h"

typedef struct {
    float alpha;
} attrs;

static float leaky_relu(float x, float alpha)
{
    return x >= 0 ? x : alpha * x;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return qlinear_activation_plan(ctx, node, plan, leaky_relu,
                                   ((const attrs *)node->attrs)->alpha);
}

static void propose(op_draft *draft)
{
    draft_unary_codings(draft, 1);
}

const op_def microsoft_q_linear_leaky_relu[] = {
    {
        .name = "QLinearLeakyRelu",
        .summary = "x, or alpha * x below 0, of a quantized tensor, requantized.",
        .notes = "A table of 256 codes, each dequantized, multiplied and quantized in FP32.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_leaky_relu",
        QLINEAR_ACTIVATION_PORTS,
        QLINEAR_TYPES,
        .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "0.01",
                               .samples = "0.25|0.01|0.1|0.5|-1.5", .role = ROLE_SLOPE,
                               .doc = "The slope below 0."}),
        .infer = infer_qlinear_unary,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
