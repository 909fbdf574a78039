/* The mean of an image, and the resizes. */
#include "ops/arithmetics/ratios.h"
#include "ops/core/claim.h"
#include "ops/dialects/tflite/shared/mean.h"
#include "ops/dialects/tflite/shared/resize.h"

static bool takes_mean(const op_node *node)
{
    return dtype_in(node->in[0].dtype, TFLITE_BYTES) && tflite_mean_is_spatial(node);
}

static bool prepare_mean(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const op_node own = with_ratios_in(node, RATIO_FLOAT);
    return tflite_mean_plan(ctx, &own, plan, MEAN_ROUNDED_BIAS);
}

static bool prepare_bilinear(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_bilinear_plan(ctx, node, plan,
                                (bilinear_rules){.multiplies_weights_first = true});
}

static bool prepare_nearest(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_nearest_plan(ctx, node, plan, true);
}

const op_claim optimized_images_claims[] = {
    {"tflite.MEAN", .takes = takes_mean, .prepare = prepare_mean},
    {"tflite.RESIZE_BILINEAR", .prepare = prepare_bilinear},
    {"tflite.RESIZE_NEAREST_NEIGHBOR", .prepare = prepare_nearest},
    {0},
};
