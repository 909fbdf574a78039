/* The float kernels that treat NaN, zeros or subnormals otherwise than on x86-64. This processor's
 * maximum and minimum pass NaN on, and take +0 to be above -0. */
#include <math.h>

#include "ops/arithmetics/takes.h"
#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/dialects/tflite/shared/pool.h"
#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/families/reduce.h"
#include "ops/kernels/arithmetic.h"

static bool plan_flushing(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                          int activation)
{
    return flushing_plan(ctx, node, plan, activation, &(elementwise_spec){.kernel = kernel});
}

static bool takes_halves(const op_node *node)
{
    return has_halves(node) && node->out[0].shape.rank <= XNNPACK_HIGHEST_RANK;
}

/* This processor flushes the subnormals of FP16 too. */
static float flushed_half(float x)
{
    const float least_normal = 0x1p-14f;
    return fabsf(x) < least_normal ? copysignf(0, x) : x;
}

static float greater(float x, float y)
{
    return isnan(x) || x > y || (x == y && signbit(y)) ? x : y;
}

BINARY_ROW(half_maximum_row, NO_ARGS, float, float, flushed_half(greater(x, y)))
BINARY_ROW(half_minimum_row, NO_ARGS, float, float, flushed_half(-greater(-x, -y)))

static bool takes_extremum(const op_node *node)
{
    return takes_halves(node) || xnnpack_takes_floats(node);
}

static bool prepare_maximum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel on_halves = {{[DT_F32] = half_maximum_row}};
    return has_halves(node) ? kernel_plan(ctx, node, plan, &on_halves)
                            : plan_flushing(ctx, node, plan, KERNEL(ctx->isa, maximum), FUSED_NONE);
}

static bool prepare_minimum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel on_halves = {{[DT_F32] = half_minimum_row}};
    return has_halves(node) ? kernel_plan(ctx, node, plan, &on_halves)
                            : plan_flushing(ctx, node, plan, KERNEL(ctx->isa, minimum), FUSED_NONE);
}

UNARY_ROW(rectify_row, NO_ARGS, float, float, x <= 0 ? 0 : x)
static const row_kernel rectify = {{[DT_F32] = rectify_row}};

static bool prepare_relu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_flushing(ctx, node, plan, &rectify, FUSED_RELU);
}

static bool prepare_relu6(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_flushing(ctx, node, plan, &rectify, FUSED_RELU6);
}

static bool prepare_rsqrt(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_flushing(ctx, node, plan, KERNEL(ctx->isa, reciprocal_root), FUSED_NONE);
}

/* Only the sign bit changes, so nothing is flushed. */
static bool prepare_neg(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, negate));
}

static bool takes_reduction(const op_node *node)
{
    const tensor *in = &node->in[0];
    return xnnpack_takes_floats(node) && in->shape.rank <= XNNPACK_HIGHEST_RANK &&
           tensor_count(in) > tensor_count(&node->out[0]);
}

/* The operator's `variant` is its tally. */
static bool prepare_reduction(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    reduce_spec spec = {.kind = (tally_kind)node->def->variant};
    return reduction_axes(ctx, node, &spec.axes) && reduce_plan(ctx, node, plan, &spec);
}

static bool takes_pool(const op_node *node)
{
    return has_floats(node) && xnnpack_takes_pool(node);
}

static bool prepare_pool(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_pool_plan(ctx, node, plan, TALLY_MAX, open_float_range, fused_code_range);
}

UNARY_ROW(floor_row, NO_ARGS, float, float, floorf(flushed_half(x)))

static bool prepare_floor(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel kernel = {{[DT_F32] = floor_row}};
    return kernel_plan(ctx, node, plan, &kernel);
}

const op_claim litert_xnnpack_arm64_special_values_claims[] = {
    {"tflite.FLOOR", .takes = takes_halves, .prepare = prepare_floor},
    {"tflite.MAXIMUM", .takes = takes_extremum, .prepare = prepare_maximum},
    {"tflite.MAX_POOL_2D", .takes = takes_pool, .prepare = prepare_pool},
    {"tflite.MINIMUM", .takes = takes_extremum, .prepare = prepare_minimum},
    {"tflite.NEG", .takes = xnnpack_takes_floats, .prepare = prepare_neg},
    {"tflite.REDUCE_MAX", .takes = takes_reduction, .prepare = prepare_reduction},
    {"tflite.REDUCE_MIN", .takes = takes_reduction, .prepare = prepare_reduction},
    {"tflite.RELU", .takes = xnnpack_takes_floats, .prepare = prepare_relu},
    {"tflite.RELU6", .takes = xnnpack_takes_floats, .prepare = prepare_relu6},
    {"tflite.RSQRT", .takes = xnnpack_takes_floats, .prepare = prepare_rsqrt},
    {0},
};
