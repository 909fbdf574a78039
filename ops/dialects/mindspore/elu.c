#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/activation.h"

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    real_args args = {.alpha = ((const attrs *)node->attrs)->alpha};
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, elu), args);
}

const op_def mindspore_elu[] = {
    {
        .name = "Elu",
        .summary = "x where x > 0, otherwise alpha * (e^x - 1).",
        .notes = "alpha defaults to 0, where ONNX and TFLite have 1. Zeros pass through with their "
                 "sign. Lite runs it as Activation's ELU, whose vector loop computes e^x first and "
                 "so loses accuracy near 0.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "elu",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "0",
                               .doc = "The default is that of Lite's model format.",
                               .samples = "1|0.5|1.67|-0.3"}),
        .tolerance = WITHIN_ULPS(3),
        .prepare = prepare,
    },
    {0},
};
