#include "ops/dialects/tflite/shared/pool.h"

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
    const pool_options *o = node->attrs;
    if (tflite_pool_is_delegated(node) && o->filter_height == 1 && o->filter_width == 1 &&
        !tflite_quantized_alike(&node->in[0], &node->out[0]))
        return fail(
            ctx, ERR_UNSUPPORTED, "/arithmetic",
            "XNNPACK rescales a window of 1 by 1 to the output's quantization, which opserve "
            "lacks; quantize both alike, or give another arithmetic");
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
        .types[TYPE_T].in_micro = MICRO_USUAL,
        .lacks = LACKS({IN_ALL, {TFLITE_CODES}, .form = PLAIN_ONLY}),
        .arithmetics = TFLITE_BUILDS,
        .prepare = prepare,
    },
    {0},
};
