#include <math.h>

#include "ops/arithmetics/micro/datatypes.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/dialects/tflite/shared/tables.h"

/* Rounded twice, where TensorFlow Lite calls expm1. */
static float elu_by_exp(float x, const tensor *out)
{
    return x < 0 ? portable_exp(x) - 1 : x;
}

static bool prepare_elu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return function_table_plan(ctx, node, plan, elu_by_exp);
}

static bool prepare_leaky_relu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return leaky_relu_codes_plan(ctx, node, plan, QUIRK_BY_MAGNITUDE);
}

/* Codes are clamped as they are: the output's quantization is ignored. */
static bool prepare_relu6(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0];
    if (!has_codes(node))
        return relu_plan(ctx, node, plan, FUSED_RELU6);
    code_rescale spec = {rescaler_for(&node->arithmetic, ROUND_DOUBLE, 1), output_range(node)};
    spec.range.min = spec.range.zero_point = tensor_zero_point(in);
    spec.range.max =
        (int32_t)fmin(spec.range.max, (double)roundf(6 / tensor_scale(in)) + spec.range.min);
    return code_rescale_plan(ctx, node, plan, &spec);
}

const op_claim micro_unary_claims[] = {
    {"tflite.ABS", .types = {MICRO_USUAL}},
    {"tflite.ELU", .takes = has_codes, .prepare = prepare_elu},
    {"tflite.EXP", .types = {ON_F32}},
    {"tflite.HARD_SWISH", .types = {ON_F32 | ON_I8}},
    {"tflite.LEAKY_RELU", .types = {MICRO_USUAL}, .takes = has_codes,
     .prepare = prepare_leaky_relu},
    {"tflite.LOG", .types = {ON_F32}},
    {"tflite.NEG", .types = {ON_F32}},
    {"tflite.RELU", .types = {MICRO_USUAL}},
    {"tflite.RELU6", .types = {MICRO_USUAL}, .prepare = prepare_relu6},
    {"tflite.RSQRT", .takes = has_codes, .prepare = rsqrt_newton_plan},
    {"tflite.SQRT"},
    {0},
};
