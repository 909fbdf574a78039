#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    real_args args = {.alpha = ((const attrs *)node->attrs)->alpha};
    if (args.alpha == 0)
        return fail_attribute(ctx, "alpha",
                              "alpha is 0, and X is divided by it; give another, or use Relu");
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, celu), args);
}

const op_def onnx_celu[] =
    ONNX_VERSIONS((SINCE(12, ON_F32), SINCE(28, ON_FLOATS)), .name = "Celu",
                  .summary = "X where X > 0, otherwise alpha * (e^(X / alpha) - 1).",
                  .notes = "An alpha of 0 is refused. With alpha 1, FP32 is within 1 ulp. The "
                           "tolerance admits onnxruntime's absolute error just below 0.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "celu",
                  .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}),
                  .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "1",
                                         .doc = "Not 0.", .samples = "1|0.5|2|0.1|-3"}),
                  .tolerance = WITHIN(1e-6, 5e-7), .infer = onnx_infer_inexact, .prepare = prepare);
