#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

enum { PROD, SUM, MAXIMUM };

typedef struct {
    int mode;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const row_kernel *kernels[] = {[PROD] = KERNEL(ctx->isa, multiply),
                                   [SUM] = KERNEL(ctx->isa, add),
                                   [MAXIMUM] = KERNEL(ctx->isa, greater_or_second)};
    int mode = ((const attrs *)node->attrs)->mode;
    return kernel_plan(ctx, node, plan, kernels[mode]);
}

const op_def mindspore_eltwise[] = {
    {
        .name = "Eltwise",
        .summary = "The product, sum or maximum of x and y, with broadcasting.",
        .notes = "Integers wrap. Under MAXIMUM, a tie or a NaN gives y.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "eltwise",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .attrs =
            ATTRS(attrs, {ATTR(attrs, mode, ATTR_ENUM), .names = NAMES("PROD", "SUM", "MAXIMUM"),
                          .fallback = "PROD", .doc = "As MulFusion, AddFusion or Maximum."}),
        .propose = propose_broadcast,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
