#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

enum { BY_ERF, BY_TANH };

typedef struct {
    int approximate;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    bool by_tanh = ((const attrs *)node->attrs)->approximate == BY_TANH;
    return kernel_plan(ctx, node, plan,
                       by_tanh ? KERNEL(ctx->isa, gelu_tanh) : KERNEL(ctx->isa, gelu));
}

const op_def onnx_gelu[] = ONNX_VERSIONS(
    (SINCE(20, ON_FLOATS)), .name = "Gelu",
    .summary = "X * (1 + erf(X / sqrt(2))) / 2, or its approximation by tanh.",
    .notes = "FP32 is within 1.9 ulps, or 3.2 of the formula with tanh, in the negative tail too. "
             "The tolerance admits onnxruntime's absolute error there. In FP64 onnxruntime is no "
             "better than in FP32. -Infinity gives NaN, as the formula does.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "gelu", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(
        attrs,
        {ATTR(attrs, approximate, ATTR_ENUM), .names = NAMES("none", "tanh"), .fallback = "none",
         .doc = "With tanh, erf(X / sqrt(2)) becomes tanh(sqrt(2 / pi) * (X + 0.044715 * X^3))."}),
    .tolerance = WITHIN(1e-6, 1e-6), .infer = onnx_infer_inexact, .prepare = prepare);
