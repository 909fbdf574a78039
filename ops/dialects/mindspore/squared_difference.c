#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const row_kernel *kernel = node->in[0].dtype == DT_F16
                                   ? KERNEL(ctx->isa, squared_difference_in_half)
                                   : KERNEL(ctx->isa, squared_difference);
    return kernel_plan(ctx, node, plan, kernel);
}

const op_def mindspore_squared_difference[] = {
    {
        .name = "SquaredDifference",
        .summary = "(x - y)^2, with broadcasting.",
        .notes = "Integers wrap. The difference is rounded before it is squared, in FP16 too.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "squared_difference",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .propose = propose_broadcast,
        .prepare = prepare,
    },
    {0},
};
