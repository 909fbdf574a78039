#include "ops/dialects/circle/shared/activation.h"
#include "ops/dialects/tflite/shared/normalization.h"
#include "ops/dialects/tflite/shared/pool.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const pool_options *options = node->attrs;
    return require_circle_activation(ctx, options->fused_activation_function) &&
           tflite_prepare_l2_pool(ctx, node, plan);
}

const op_def circle_l2_pool_2d[] = {
    {
        .name = "L2Pool2D",
        .summary = "The square root of the mean of the squares in each window.",
        .notes = "Padding does not count toward the mean.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "l2_pool",
        TFLITE_POOL(ON_F32),
        .tolerance = WITHIN(1e-6, 1e-22),
        .prepare = prepare,
    },
    {0},
};
