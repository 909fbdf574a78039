#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/division.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return division_plan(ctx, node, plan, KERNEL(ctx->isa, truncated_remainder));
}

const op_def mindspore_mod[] = {
    {
        .name = "Mod",
        .summary = "The remainder of x / y that has x's sign, with broadcasting.",
        .notes = "As C's fmod and %. An integer divisor of 0 is refused. onnx.Mod does this only "
                 "with fmod = 1.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "mod",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .propose = propose_division,
        .prepare = prepare,
    },
    {0},
};
