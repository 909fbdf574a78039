#include "ops/dialects/microsoft/shared/gelu.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gelu_plan(ctx, node, plan, KERNEL(ctx->isa, gelu));
}

const op_def microsoft_gelu[] = {
    {
        .name = "Gelu",
        .summary = "X * (1 + erf(X / sqrt(2))) / 2.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "gelu",
        .inputs = PORTS({"X"}),
        .outputs = PORTS({"Y"}),
        .types[TYPE_T] = {ON_F32 | ON_F16},
        .tolerance = GELU_TOLERANCE,
        .infer = infer_gelu,
        .prepare = prepare,
        .propose = propose_gelu,
    },
    {0},
};
