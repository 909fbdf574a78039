#include "ops/dialects/mindspore/shared/mindspore.h"

typedef struct {
    float scale, shift;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    real_args base = {.alpha = a->scale, .beta = a->shift};
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, affine_power), base);
}

static void propose(op_draft *draft)
{
    propose_broadcast(draft);
    mindspore_propose_positive(draft);
    if (draft->is_example || rng_one_in(draft->rng, 3)) {
        int64_t exponent = rng_between(draft->rng, -3, 5);
        draft_list(draft, &draft->in[1], &exponent, 1);
    }
}

const op_def mindspore_pow_fusion[] = {
    {
        .name = "PowFusion",
        .summary = "(scale * x + shift)^y.",
        .notes = "The base is rounded once (FP16: to FP32), and the power has C's special values. "
                 "opserve broadcasts x and y; Lite wants y to be one value or to have x's shape. "
                 "Lite raises to a whole power by repeated multiplication, which is less accurate. "
                 "Known defect, not followed: Lite 2.0.0's vector loop may take a whole power's "
                 "sign from a neighbouring y.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "pow",
        MINDSPORE_BINARY(ON_IEEE_FLOATS),
        .attrs = ATTRS(attrs,
                       {ATTR(attrs, scale, ATTR_F32), .fallback = "1", .doc = "Multiplies x.",
                        .samples = "1|1|0.5|1.3"},
                       {ATTR(attrs, shift, ATTR_F32), .fallback = "0",
                        .doc = "Is added to the base.", .samples = "0|0|1|0.4"}),
        .tolerance = WITHIN_ULPS(2),
        .propose = propose,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
