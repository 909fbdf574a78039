#include "ops/dialects/tflite/shared/tables.h"
#include "ops/kernels/activation.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return dtype_is_float(node->in[0].dtype)
               ? kernel_plan(ctx, node, plan, KERNEL(ctx->isa, sigmoid))
               : s_curve_plan(ctx, node, plan, CURVE_LOGISTIC);
}

static void propose(op_draft *draft)
{
    draft_s_curve(draft, CURVE_LOGISTIC);
}

const op_def tflite_logistic[] = {
    {
        .name = "LOGISTIC",
        .summary = "1 / (1 + e^-x).",
        .notes = "8-bit codes go through a table, built in FP32. Their output scale must be 1/256, "
                 "except under xnnpack. "
                 "INT16 interpolates 256 constants and needs 1/32768. TFLite Micro computes INT8 "
                 "in fixed point.",
        .verified = TFLITE_RUN,
        .meaning = "sigmoid",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES},
        .tolerance = WITHIN(1e-6, 4e-8),
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
