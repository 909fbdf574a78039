/* This commit of Micro evaluates the ratios of other operators as TensorFlow Lite does. */
#include "ops/arithmetics/ratios.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/sum.h"

static bool prepare_in_fp64(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const op_node own = with_ratios_in(node, RATIO_DOUBLE);
    return node->def->prepare(ctx, &own, plan);
}

/* Its three ratios are rounded to FP32. */
static bool prepare_sub(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    code_sum sum;
    if (!general_sum(ctx, node, true, &sum))
        return false;
    rescaler *ratios[] = {&sum.inputs[0], &sum.inputs[1], &sum.output};
    for (size_t i = 0; i < COUNT_OF(ratios) && node->arithmetic.precision != RATIO_DOUBLE; i++)
        *ratios[i] = rescaler_for(&node->arithmetic, ROUND_DOUBLE, (float)ratios[i]->real);
    return require_below_one(ctx, node, &sum.output) && code_sum_plan(ctx, node, plan, &sum);
}

const op_claim cmsis_nn_ratios_claims[] = {
    {"tflite.MUL", .takes = has_codes, .prepare = prepare_in_fp64},
    {"tflite.PRELU", .takes = has_codes, .prepare = prepare_in_fp64},
    {"tflite.SUB", .takes = has_codes, .prepare = prepare_sub},
    {0},
};
