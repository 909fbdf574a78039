#include "ops/dialects/tflite/shared/reductions.h"

static bool find_range(op_ctx *ctx, const op_node *node, int activation, code_range *range)
{
    if (!fused_code_range(ctx, node, activation, range))
        return false;
    code_range delegated =
        tflite_pool_is_delegated(node) ? xnnpack_code_range(node, activation) : *range;
    return (delegated.min == range->min && delegated.max == range->max) ||
           fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "a bound of %s lies midway between two codes, where opserve lacks XNNPACK's "
                "choice; give another arithmetic",
                fused_activation_names[activation]);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!require_micro_on(ctx, node, ON_F32 | ON_I8 | ON_I16))
        return false;
    return tflite_pool_plan(ctx, node, plan, TALLY_GREATEST, find_range);
}

const op_def tflite_max_pool_2d[] = {
    {
        .name = "MAX_POOL_2D",
        TFLITE_POOL(ON_F32 | TFLITE_CODES),
        .summary = "The maximum of each window, channel by channel.",
        .notes = "Raw codes are compared, whatever the output's quantization. NaN is passed over, "
                 "and the result is clamped to finite values. XNNPACK keeps infinities; opserve "
                 "does not follow its treatment of NaN, subnormals or the sign of a zero.",
        .verified = TFLITE_ALL_RUN,
        .meaning = "max_pool",
        .arithmetics = TFLITE_BUILDS,
        .prepare = prepare,
    },
    {0},
};
