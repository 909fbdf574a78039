/* The mean and the resizes. */
#include <math.h>

#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/dialects/tflite/shared/computed_shape.h"
#include "ops/dialects/tflite/shared/resize.h"

enum { FRACTION_BITS = 11 };

static neighbours find_neighbours(const op_node *node, int axis, int64_t position)
{
    const resize_options *options = node->attrs;
    const float step = tflite_resize_step(node, axis);
    const float offset = options->half_pixel_centers ? 0.5f * step - 0.5f : 0;
    const float last = (float)(node->in[0].shape.dims[axis] - 1);
    const float at = fminf(
        fmaxf(arithmetic_multiply_add(&node->arithmetic, (float)position, step, offset), 0), last);
    const int64_t low = (int64_t)at;
    const float fraction = at - (float)low;
    return (neighbours){low, low + 1, fraction,
                        (int32_t)nearbyintf(ldexpf(fraction, FRACTION_BITS))};
}

static bool takes_bilinear(const op_node *node)
{
    return xnnpack_takes(node) && !has_computed_shape(node);
}

static bool prepare_bilinear(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bilinear_rules rules = {.rounding = ROUND_HALF_UP,
                                  .find_neighbours = find_neighbours,
                                  .fraction_bits = FRACTION_BITS};
    return tflite_bilinear_plan(ctx, node, plan, rules);
}

static bool prepare_mean(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_mean_plan(ctx, node, plan, XNNPACK_TIES_AWAY);
}

const op_claim xnnpack_images_claims[] = {
    {"tflite.MEAN", .takes = xnnpack_takes_mean, .prepare = prepare_mean},
    {"tflite.RESIZE_BILINEAR", .takes = takes_bilinear, .prepare = prepare_bilinear},
    {0},
};
