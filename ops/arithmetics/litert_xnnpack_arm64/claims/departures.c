/* The elementwise operators that have other kernels on this processor. */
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

const op_claim litert_xnnpack_arm64_departures_claims[] = {
    {"tflite.MUL", .takes = xnnpack_takes_product, .prepare = prepare_mul},
    {"tflite.QUANTIZE", .takes = takes_floats, .prepare = prepare_quantize},
    {0},
};
