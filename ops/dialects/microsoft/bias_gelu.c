#include "ops/dialects/microsoft/shared/gelu.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gelu_plan(ctx, node, plan, KERNEL(ctx->isa, gelu));
}

const op_def microsoft_bias_gelu[] = {
    {
        .name = "BiasGelu",
        .summary = "The Gelu of A + B.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "bias_gelu",
        .inputs = PORTS({"A"}, {"B", .doc = "Along the last axis"}),
        .outputs = PORTS({"C"}),
        .types[TYPE_T] = {ON_F32 | ON_F16},
        .tolerance = GELU_TOLERANCE,
        .infer = infer_gelu,
        .prepare = prepare,
        .propose = propose_gelu,
    },
    {0},
};
