#include "ops/dialects/tflite/shared/reductions.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_pool_plan(ctx, node, plan, TALLY_GREATEST);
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
        .arithmetics = TFLITE_EVERY_BUILD,
        .prepare = prepare,
    },
    {0},
};
