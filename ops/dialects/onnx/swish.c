#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/scaled_curves.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const real_args args = {.alpha = ((const attrs *)node->attrs)->alpha};
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, scaled_swish), args);
}

const op_def onnx_swish[] = ONNX_VERSIONS(
    (SINCE(24, ON_FLOATS)), .name = "Swish", .summary = "X * sigmoid(alpha * X).",
    .notes = "The tolerance admits onnxruntime's absolute error in the negative tail.",
    .verified = ONNX_VERIFIED, .meaning = "scaled_swish", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "1", .samples = "1|1.702|0.5",
                           .doc = "Multiplies the sigmoid's argument."}),
    .tolerance = WITHIN(2e-6, 2e-6), .infer = onnx_infer_inexact, .prepare = prepare);
