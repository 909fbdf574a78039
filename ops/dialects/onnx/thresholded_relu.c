#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, thresholded),
                            (real_args){.alpha = a->alpha});
}

const op_def onnx_thresholded_relu[] = ONNX_VERSIONS(
    (SINCE(10, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "ThresholdedRelu",
    .summary = "X where X > alpha, otherwise 0.",
    .notes = "NaN gives 0. A -0 above alpha stays -0, though onnxruntime can make it +0.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "thresholded_relu",
    .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "1", .doc = "The threshold.",
                           .samples = "1|0|0.5|-2.5|2.3"}),
    .infer = infer_like_input, .prepare = prepare);
