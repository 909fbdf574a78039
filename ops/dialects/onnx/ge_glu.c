#include "ops/dialects/onnx/shared/gated.h"
#include "ops/kernels/activation.h"

enum { BY_ERF, BY_TANH };

typedef struct {
    int approximate;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool by_tanh = ((const attrs *)node->attrs)->approximate == BY_TANH;
    const row_kernel *gate = by_tanh ? KERNEL(ctx->isa, gelu_tanh) : KERNEL(ctx->isa, gelu);
    return onnx_gated_plan(ctx, node, plan, gate, (real_args){0});
}

const op_def onnx_ge_glu[] = ONNX_VERSIONS(
    (SINCE(29, ON_FLOATS)), .name = "GeGLU", .summary = "Gelu(A) * B.",
    .notes = "FP16 and BF16 are computed in FP32, and rounded once.",
    .verified = ONNX_EVALUATOR_VERIFIED, .meaning = "gelu_gated", .inputs = PORTS({"A"}, {"B"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, approximate, ATTR_ENUM), .names = NAMES("none", "tanh"),
                           .fallback = "none", .doc = "As in Gelu."}),
    .tolerance = WITHIN(2e-6, 2e-6), .infer = onnx_infer_gated, .prepare = prepare,
    .propose = onnx_propose_gated);
