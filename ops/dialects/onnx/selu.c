#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

typedef struct {
    float alpha, gamma;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, selu),
                            (real_args){.alpha = a->alpha, .gamma = a->gamma});
}

const op_def onnx_selu[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Selu",
    .summary = "gamma * X where X > 0, otherwise gamma * alpha * (e^X - 1).",
    .notes = "With the defaults, FP32 is within 2.2 ulps. The tolerance admits onnxruntime's "
             "absolute error just below 0.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "selu", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, alpha, ATTR_F32), .fallback = "1.67326319",
                    .doc = "Scales the negative side.", .samples = "1.67326319|1|2|0.3"},
                   {ATTR(attrs, gamma, ATTR_F32), .fallback = "1.05070102",
                    .doc = "Scales both sides.", .samples = "1.05070102|1|3|0.4"}),
    .tolerance = WITHIN(5e-7, 5e-7), .infer = onnx_infer_inexact, .prepare = prepare);
