/* The elementwise operators that have other kernels on this processor. */
#include <math.h>

#include "ops/arithmetics/takes.h"
#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/families/real_codes.h"

/* It rounds once in fixed point, with ties upward. */
static bool prepare_mul(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_product_plan(ctx, node, plan, ROUND_HALF_UP);
}

static bool takes_floats(const op_node *node)
{
    return has_floats(node) && xnnpack_takes_quantize(node);
}

/* NaN gives the zero point. */
static bool prepare_quantize(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return to_codes_plan(ctx, node, plan, (quantize_rules){STEPS_BY_RECIPROCAL});
}

static bool takes_halves(const op_node *node)
{
    return has_halves(node) && node->in[0].shape.rank <= XNNPACK_HIGHEST_RANK;
}

/* This processor flushes the subnormals of FP16 too. */
static float floor_of_half(float x)
{
    const float least_normal = 0x1p-14f;
    return fabsf(x) < least_normal ? copysignf(0, x) : floorf(x);
}

UNARY_ROW(floor_row, NO_ARGS, float, float, floor_of_half(x))

static bool prepare_floor(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel kernel = {{[DT_F32] = floor_row}};
    return kernel_plan(ctx, node, plan, &kernel);
}

const op_claim litert_xnnpack_arm64_departures_claims[] = {
    {"tflite.FLOOR", .takes = takes_halves, .prepare = prepare_floor},
    {"tflite.MUL", .takes = xnnpack_takes_product, .prepare = prepare_mul},
    {"tflite.QUANTIZE", .takes = takes_floats, .prepare = prepare_quantize},
    {0},
};
