#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return row_kernel_plan(ctx, node, plan, KERNEL(ctx->isa, squared_difference), 0);
}

const op_def circle_squared_difference[] = {
    {
        .name = "SquaredDifference",
        .summary = "(input1 - input2)^2 with broadcasting.",
        .notes = "As tflite.SQUARED_DIFFERENCE, but only on FP32.",
        .verified = CIRCLE_OWN_CODE,
        .meaning = "squared_difference",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32},
        .prepare = prepare,
        .propose = propose_broadcast,
    },
    {0},
};
