/* This version takes an FP32 PRELU whatever the shape of its slopes. */
#include "ops/arithmetics/xnnpack/delegate.h"
#include "ops/kernels/flushing.h"

/* The kernel has no place for a fault. */
static bool takes_prelu(const op_node *node)
{
    return xnnpack_takes_floats(node) && !node->arithmetic.faults;
}

static bool prepare_prelu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, prelu_by_sign_bit));
}

const op_claim litert_xnnpack_slopes_claims[] = {
    {"tflite.PRELU", .takes = takes_prelu, .prepare = prepare_prelu},
    {0},
};
