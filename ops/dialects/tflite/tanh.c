#include "ops/dialects/tflite/shared/tables.h"
#include "ops/kernels/transcendental.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return dtype_is_float(node->in[0].dtype)
               ? kernel_plan(ctx, node, plan, KERNEL(ctx->isa, hyperbolic_tangent))
               : s_curve_plan(ctx, node, plan, CURVE_TANH);
}

static void propose(op_draft *draft)
{
    draft_s_curve(draft, CURVE_TANH);
}

const op_def tflite_tanh[] = {
    {
        .name = "TANH",
        .summary = "The hyperbolic tangent.",
        .notes = "8-bit codes go through a table, built in FP32. INT16 interpolates 256 constants "
                 "and needs an output scale of 1/32768. TFLite Micro computes INT8 in fixed point, "
                 "and takes an output scale of 1/128 and a zero point of 0 for granted.",
        .verified = TFLITE_RUN,
        .meaning = "tanh",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES},
        .tolerance = WITHIN(1e-6, 1e-37),
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
