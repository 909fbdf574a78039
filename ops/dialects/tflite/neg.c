#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/flushing.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return row_kernel_plan(ctx, node, plan,
                           is_for_xnnpack(node, FUSED_NONE) ? KERNEL(ctx->isa, zero_minus)
                                                            : KERNEL(ctx->isa, negate),
                           0);
}

const op_def tflite_neg[] = {
    {
        .name = "NEG",
        .summary = "-x.",
        .notes = "An integer's lowest value is its own result. XNNPACK subtracts from 0, so it "
                 "keeps +0.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "neg",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | ON_I32 | ON_I64, .in_micro = ON_F32},
        .lacks = LACKS({IN_LITERT, {ON_I8 | ON_I16 | ON_F16}}),
        .arithmetics = TFLITE_BUILDS,
        .prepare = prepare,
    },
    {0},
};
