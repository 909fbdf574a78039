#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/flushing.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    if (follows(node, ARITHMETIC_XNNPACK))
        node->tolerance = (op_tolerance)WITHIN_ULPS(4);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return row_kernel_plan(ctx, node, plan,
                           is_for_xnnpack(node, FUSED_NONE) ? KERNEL(ctx->isa, newton_root)
                                                            : KERNEL(ctx->isa, square_root),
                           0);
}

const op_def tflite_sqrt[] = {
    {
        .name = "SQRT",
        .summary = "The square root.",
        .notes = "Correctly rounded; a negative input gives NaN. XNNPACK refines the processor's "
                 "estimate, which opserve follows only to 4 ulps; it gives NaN for infinity.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "sqrt",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output"}),
        .infer = infer,
        .types[TYPE_T] = {.accepted = ON_F32},
        .lacks = LACKS({IN_LITERT, {ON_I8 | ON_I16}}),
        .arithmetics = TFLITE_BUILDS,
        .prepare = prepare,
    },
    {0},
};
