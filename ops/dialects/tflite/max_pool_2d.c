#include "ops/dialects/tflite/shared/reductions.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!require_micro_on(ctx, node, ON_F32 | ON_I8 | ON_I16))
        return false;
    return tflite_pool_plan(ctx, node, plan, TALLY_GREATEST, fused_code_range);
}

const op_def tflite_max_pool_2d[] = {
    {
        .name = "MAX_POOL_2D",
        TFLITE_POOL(ON_F32 | TFLITE_CODES),
        .summary = "The maximum of each window, channel by channel.",
        .notes = "Raw codes are compared, whatever the output's quantization. NaN is passed over, "
                 "and the result is clamped to finite values.",
        .verified = TFLITE_ALL_RUN,
        .meaning = "max_pool",
        .arithmetics = TFLITE_BUILDS,
        .prepare = prepare,
    },
    {0},
};
