#include "ops/dialects/microsoft/shared/gelu.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gelu_plan(ctx, node, plan, KERNEL(ctx->isa, gelu_tanh));
}

const op_def microsoft_fast_gelu[] = {
    {
        .name = "FastGelu",
        .summary = "The Gelu of X + bias, in its approximation by tanh.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "fast_gelu",
        .inputs = PORTS({"X"}, {"bias", TYPE_T, PORT_OPTIONAL, "Along the last axis"}),
        .outputs = PORTS({"Y"}),
        .types[TYPE_T] = {ON_F32 | ON_F16},
        .tolerance = GELU_TOLERANCE,
        .infer = infer_gelu,
        .prepare = prepare,
        .propose = propose_gelu,
    },
    {0},
};
