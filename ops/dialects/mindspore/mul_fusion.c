#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return mindspore_fused_plan(ctx, node, plan, KERNEL(ctx->isa, multiply),
                                KERNEL(ctx->isa, rectified_multiply));
}

const op_def mindspore_mul_fusion[] = {
    {
        .name = "MulFusion",
        .summary = "x * y with broadcasting, then the activation.",
        .notes = FUSED_NOTES "Unlike TFLite's, a float result may be infinite.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "mul",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .attrs = ATTRS(fusion_attrs, FUSED_ACTIVATION(fusion_attrs)),
        .propose = propose_broadcast,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
