#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/division.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int activation = ((const fusion_attrs *)node->attrs)->activation_type;
    const row_kernel *kernel = mindspore_fused_kernel(ctx, activation, KERNEL(ctx->isa, divide),
                                                      KERNEL(ctx->isa, rectified_divide));
    return kernel && division_plan(ctx, node, plan, kernel);
}

const op_def mindspore_div_fusion[] = {
    {
        .name = "DivFusion",
        .summary = "x / y with broadcasting, then the activation.",
        .notes =
            FUSED_NOTES "Integers round toward zero. An integer divisor of 0 is refused. "
                        "Known defect, not followed: Lite's loader drops the activation, although "
                        "its kernels have it; and on x86-64 it divides INT32 in FP32.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "div",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .attrs = ATTRS(fusion_attrs, FUSED_ACTIVATION(fusion_attrs)),
        .propose = propose_division,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
