#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/division.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return division_plan(ctx, node, plan, KERNEL(ctx->isa, divide));
}

const op_def mindspore_real_div[] = {
    {
        .name = "RealDiv",
        .summary = "x / y, with broadcasting.",
        .notes = "Integers round toward zero, and the lowest value over -1 is itself. An integer "
                 "divisor of 0 is refused.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "div",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .propose = propose_division,
        .prepare = prepare,
    },
    {0},
};
