#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, elu), (real_args){.alpha = a->alpha});
}

const op_def onnx_elu[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Elu",
    .summary = "alpha * (e^X - 1) where X < 0, otherwise X.",
    .notes =
        "With alpha 1, FP32 is within 1 ulp. The tolerance admits onnxruntime's absolute error "
        "just below 0, where it subtracts 1 from a rounded e^X. tflite.ELU has no alpha.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "elu", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "1",
                           .doc = "Scales the negative side.", .samples = "1|0.5|2|0.1|-0.7"}),
    .tolerance = WITHIN(5e-7, 3e-7), .infer = onnx_infer_inexact, .prepare = prepare);
