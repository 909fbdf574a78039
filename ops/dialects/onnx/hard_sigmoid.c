#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

typedef struct {
    float alpha, beta;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, hard_sigmoid),
                            (real_args){.alpha = a->alpha, .beta = a->beta});
}

const op_def onnx_hard_sigmoid[] =
    ONNX_VERSIONS((SINCE(6, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "HardSigmoid",
                  .summary = "alpha * X + beta, clamped to [0, 1].",
                  .notes = "The product is rounded before the sum. alpha defaults to 0.2; "
                           "MindSpore's HSIGMOID has 1/6.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "hard_sigmoid",
                  .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}),
                  .attrs = ATTRS(attrs,
                                 {ATTR(attrs, alpha, ATTR_F32), .fallback = "0.2",
                                  .doc = "The slope.", .samples = "0.2|0.16666667|0.5|-0.3"},
                                 {ATTR(attrs, beta, ATTR_F32), .fallback = "0.5",
                                  .doc = "The value at 0.", .samples = "0.5|0.6|0|-0.2"}),
                  .infer = infer_like_input, .prepare = prepare);
