/* POW of INT32, which is computed in FP64. This processor's conversion back saturates. */
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/plain.h"
#include "ops/dialects/tflite/shared/power.h"
#include "ops/quant/rescale.h"

/* Any base but -1, 0 and 1 has saturated by the 32nd power, and from there the signs alternate. */
static int32_t saturating_power(int32_t base, int32_t exponent)
{
    const int32_t factors = exponent < 32 ? exponent : 32 + exponent % 2;
    int32_t power = 1;
    for (int32_t i = 0; i < factors; i++)
        power = saturate_i32((int64_t)power * base);
    return power;
}

BINARY_ROW(power_row, NO_ARGS, int32_t, int32_t, saturating_power(x, y))

static bool takes_power(const op_node *node)
{
    return node->in[0].dtype == DT_I32 && !tflite_has_one_exponent(node);
}

static bool prepare_power(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel kernel = {{[DT_I32] = power_row}};
    return kernel_plan(ctx, node, plan, &kernel) &&
           plan_with_check(ctx, plan, tflite_check_exponents);
}

const op_claim litert_optimized_arm64_powers_claims[] = {
    {"tflite.POW", .takes = takes_power, .prepare = prepare_power},
    {0},
};
