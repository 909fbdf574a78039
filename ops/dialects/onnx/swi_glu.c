#include "ops/dialects/onnx/shared/gated.h"
#include "ops/kernels/scaled_curves.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const real_args args = {.alpha = ((const attrs *)node->attrs)->alpha};
    return onnx_gated_plan(ctx, node, plan, KERNEL(ctx->isa, scaled_swish), args);
}

const op_def onnx_swi_glu[] = ONNX_VERSIONS(
    (SINCE(28, ON_FLOATS)), .name = "SwiGLU", .summary = "A * sigmoid(alpha * A) * B.",
    .notes = "FP16 and BF16 are computed in FP32, and rounded once.",
    .verified = ONNX_EVALUATOR_VERIFIED, .meaning = "swish_gated", .inputs = PORTS({"A"}, {"B"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "1", .samples = "1|1.702|0.5",
                           .doc = "Multiplies the sigmoid's argument."}),
    .tolerance = WITHIN(2e-6, 2e-6), .infer = onnx_infer_gated, .prepare = prepare,
    .propose = onnx_propose_gated);
