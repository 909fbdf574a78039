#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/dialects/tflite/shared/pool.h"

bool xnnpack_takes_pool(const op_node *node)
{
    const pool_options *o = node->attrs;
    return xnnpack_takes_fused(node, o->fused_activation_function) &&
           o->stride_h <= o->filter_height && o->stride_w <= o->filter_width;
}

static bool prepare_average(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_pool_plan(ctx, node, plan, TALLY_SUM_IN_ORDER, open_float_range,
                            fused_code_range);
}

static bool unambiguous_range(op_ctx *ctx, const op_node *node, int activation, code_range *range)
{
    if (!fused_code_range(ctx, node, activation, range))
        return false;
    const code_range delegated = xnnpack_code_range(node, activation);
    return (delegated.min == range->min && delegated.max == range->max) ||
           fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "a bound of %s lies midway between two codes, where opserve lacks XNNPACK's "
                "choice; give another arithmetic",
                fused_activation_names[activation]);
}

static bool prepare_maximum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const pool_options *o = node->attrs;
    if (o->filter_height == 1 && o->filter_width == 1 &&
        !tflite_quantized_alike(&node->in[0], &node->out[0]))
        return fail(
            ctx, ERR_UNSUPPORTED, "/arithmetic",
            "XNNPACK rescales a window of 1 by 1 to the output's quantization, which opserve "
            "lacks; quantize both alike, or give another arithmetic");
    return tflite_pool_plan(ctx, node, plan, TALLY_GREATEST, open_float_range, unambiguous_range);
}

const op_claim xnnpack_pools_claims[] = {
    {"tflite.AVERAGE_POOL_2D", .takes = xnnpack_takes_pool, .prepare = prepare_average},
    {"tflite.MAX_POOL_2D", .takes = xnnpack_takes_pool, .prepare = prepare_maximum},
    {0},
};
