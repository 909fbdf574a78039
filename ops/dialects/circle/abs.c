#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return row_kernel_plan(ctx, node, plan, KERNEL(ctx->isa, absolute), 0);
}

const op_def circle_abs[] = {
    {
        .name = "Abs",
        .summary = "|x|.",
        .notes = "As tflite.ABS, but only on FP32.",
        .verified = CIRCLE_OWN_CODE,
        .meaning = "abs",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32},
        .prepare = prepare,
    },
    {0},
};
