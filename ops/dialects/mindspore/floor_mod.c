#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/division.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return division_plan(ctx, node, plan, KERNEL(ctx->isa, floored_remainder));
}

const op_def mindspore_floor_mod[] = {
    {
        .name = "FloorMod",
        .summary = "The remainder of x / y that has y's sign, with broadcasting.",
        .notes = "As Python's %. An integer divisor of 0 is refused. Known defect, not followed: "
                 "Lite's FP32 kernel computes x - floor(x / y) * y, which has the wrong sign when "
                 "the quotient rounds up to a whole number.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "floor_mod",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .propose = propose_division,
        .prepare = prepare,
    },
    {0},
};
