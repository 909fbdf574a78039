#include <math.h>

#include "ops/arithmetics/ratios.h"
#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/clamped.h"

static bool takes_fused(const op_node *node)
{
    return xnnpack_takes_fused(node, fused_activation(node));
}

/* `kernel` is one of kernels/clamped.h. It is left open, since the clamp follows the flush. */
static bool plan_floats(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel)
{
    const clamp_args open = {-INFINITY, INFINITY};
    return flushing_plan(ctx, node, plan, fused_activation(node),
                         &(elementwise_spec){.kernel = kernel, ARGS(open)});
}

static float input_ratio(const op_node *node, size_t input)
{
    return tensor_scale(&node->in[input]) / tensor_scale(&node->out[0]);
}

static bool takes_sum(const op_node *node)
{
    if (!takes_fused(node))
        return false;
    for (size_t i = 0; i < 2 && node->in[0].dtype != DT_F32; i++)
        if (input_ratio(node, i) < 0x1p-10f || input_ratio(node, i) >= 256)
            return false;
    return true;
}

/* Whole multipliers of up to 21 bits, then one shift. */
static bool plan_code_sum(op_ctx *ctx, const op_node *node, op_plan *plan, bool subtracts)
{
    const op_arithmetic *arithmetic = &node->arithmetic;
    const int shift = 20 - ilogbf(fmaxf(input_ratio(node, 0), input_ratio(node, 1)));
    code_sum sum = {.output = rescaler_for(arithmetic, ROUND_HALF_UP, ldexp(1, -shift)),
                    .subtracts = subtracts,
                    .range = xnnpack_code_range(node, fused_activation(node))};
    for (size_t i = 0; i < 2; i++)
        sum.inputs[i] =
            rescaler_for(arithmetic, ROUND_HALF_UP, nearbyint(ldexp(input_ratio(node, i), shift)));
    return code_sum_plan(ctx, node, plan, &sum);
}

static bool prepare_add(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return plan_floats(ctx, node, plan, KERNEL(ctx->isa, clamped_add));
    return plan_code_sum(ctx, node, plan, false);
}

static bool prepare_sub(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return plan_floats(ctx, node, plan, KERNEL(ctx->isa, clamped_subtract));
    return plan_code_sum(ctx, node, plan, true);
}

static double float_product_ratio(const op_node *node)
{
    const op_node own = with_ratios_in(node, RATIO_FLOAT);
    return product_ratio(&own);
}

bool xnnpack_takes_product(const op_node *node)
{
    if (!takes_fused(node))
        return false;
    return node->in[0].dtype == DT_F32 ||
           (float_product_ratio(node) >= 0x1p-16 && float_product_ratio(node) < 256);
}

bool xnnpack_product_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rounding_mode rounding)
{
    if (node->in[0].dtype == DT_F32)
        return plan_floats(ctx, node, plan, KERNEL(ctx->isa, clamped_multiply));
    const rescaler output = rescaler_for(&node->arithmetic, rounding, float_product_ratio(node));
    return code_product_plan(ctx, node, plan, output,
                             xnnpack_code_range(node, fused_activation(node)), (code_wrapping){0});
}

static bool prepare_mul(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_product_plan(ctx, node, plan, ROUND_FP32_HALF_EVEN);
}

static bool takes_div(const op_node *node)
{
    return node->in[0].dtype == DT_F32 && takes_fused(node);
}

static bool prepare_div(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_floats(ctx, node, plan, KERNEL(ctx->isa, clamped_divide));
}

static bool prepare_squared_difference(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const elementwise_spec spec = {.kernel = KERNEL(ctx->isa, squared_difference)};
    return flushing_plan(ctx, node, plan, FUSED_NONE, &spec);
}

/* The first input becomes the second operand if it is the same all along a row. */
static bool swaps_operands(const op_node *node)
{
    int back = 0;
    while (back < node->out[0].shape.rank && size_from_end(&node->out[0].shape, back) == 1)
        back++;
    return size_from_end(&node->in[0].shape, back) == 1;
}

static bool plan_extremum(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel)
{
    const size_t second = swaps_operands(node) ? 0 : 1;
    const elementwise_spec spec = {.kernel = kernel,
                                   .operands = {{&node->in[1 - second]}, {&node->in[second]}}};
    return flushing_plan(ctx, node, plan, FUSED_NONE, &spec);
}

static bool prepare_maximum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_extremum(ctx, node, plan, KERNEL(ctx->isa, greater_or_second));
}

static bool prepare_minimum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_extremum(ctx, node, plan, KERNEL(ctx->isa, less_or_second));
}

const op_claim xnnpack_binary_claims[] = {
    {"tflite.ADD", .takes = takes_sum, .prepare = prepare_add},
    {"tflite.DIV", .takes = takes_div, .prepare = prepare_div},
    {"tflite.MAXIMUM", .takes = xnnpack_takes_floats, .prepare = prepare_maximum},
    {"tflite.MINIMUM", .takes = xnnpack_takes_floats, .prepare = prepare_minimum},
    {"tflite.MUL", .takes = xnnpack_takes_product, .prepare = prepare_mul},
    {"tflite.SQUARED_DIFFERENCE", .takes = xnnpack_takes_floats,
     .prepare = prepare_squared_difference},
    {"tflite.SUB", .takes = takes_sum, .prepare = prepare_sub},
    {0},
};
