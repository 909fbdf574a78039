#include "ops/kernels/log1p.h"
#include "ops/dialects/mindspore/shared/mindspore.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    elementwise_spec spec = {.kernel = KERNEL(ctx->isa, log_one_plus),
                             .lane = node->in[0].dtype == DT_F16 ? DT_F64 : DT_F32};
    return elementwise_plan(ctx, node, plan, &spec);
}

static void propose(op_draft *draft)
{
    if (draft->is_example || rng_one_in(draft->rng, 2))
        draft_values(draft, &draft->in[0], -0.9, draft->is_example ? 4 : 2);
}

const op_def mindspore_log1p[] = {
    {
        .name = "Log1p",
        .summary = "ln(1 + x), accurate near 0.",
        .notes =
            "-1 gives -Infinity and anything below it NaN, as in the 1.x GPU kernel. MindSpore "
            "promises no accuracy; opserve's FP32 is within 1 ulp, and its FP16 is correctly "
            "rounded. Known defect, not followed: the CPU kernel of MindSpore 2.10 adds 1 first, "
            "so small x lose their accuracy. Lite fails below -1.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "log1p",
        .inputs = PORTS({"x"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = ON_F16 | ON_F32},
        .tolerance = WITHIN_ULPS(1),
        .infer = infer_like_input,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
