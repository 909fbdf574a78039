#include "ops/arithmetics/micro/datatypes.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/dialects/tflite/shared/sum.h"
#include "ops/kernels/clamped.h"

static bool require_int16_as_codes(op_ctx *ctx, const op_node *node)
{
    const tensor *in = &node->in[0];
    if (!require_all_quantized_or_none(ctx, node))
        return false;
    return in->dtype != DT_I16 || tensor_is_quantized(in) ||
           fail_quantization(
               ctx, in,
               "%s is INT16, which TFLite Micro has only as codes; give its scale and zero_point",
               in->name);
}

/* INT16 may have zero points, and has no power-of-two kernel. */
static bool plan_code_sum(op_ctx *ctx, const op_node *node, op_plan *plan, bool subtracts)
{
    code_sum sum;
    return general_sum(ctx, node, subtracts, &sum) && require_below_one(ctx, node, &sum.output) &&
           code_sum_plan(ctx, node, plan, &sum);
}

static bool prepare_add(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!require_int16_as_codes(ctx, node))
        return false;
    if (has_codes(node))
        return plan_code_sum(ctx, node, plan, false);
    const int activation = node->in[0].dtype == DT_I32 ? FUSED_NONE : fused_activation(node);
    return clamped_plan(ctx, node, plan, KERNEL(ctx->isa, clamped_add), activation);
}

static bool prepare_sub(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_code_sum(ctx, node, plan, true);
}

static bool prepare_mul(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_int16_as_codes(ctx, node) && node->def->prepare(ctx, node, plan);
}

/* Its last multiplier may be 1 or more. */
static bool prepare_squared_difference(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const code_sum sum = squared_difference_recipe(node);
    return code_sum_plan(ctx, node, plan, &sum);
}

const op_claim micro_binary_claims[] = {
    {"tflite.ADD", .types = {MICRO_USUAL | ON_I32}, .prepare = prepare_add},
    {"tflite.DIV", .types = {ON_F32 | ON_I8 | ON_I32}},
    {"tflite.MAXIMUM", .types = {ON_F32 | ON_SIGNED}},
    {"tflite.MINIMUM", .types = {ON_F32 | ON_SIGNED}},
    {"tflite.MUL", .types = {MICRO_USUAL | ON_I32}, .lacks = LACKS_NOTHING, .prepare = prepare_mul},
    {"tflite.PRELU", .types = {MICRO_USUAL, ON_F32 | ON_I8}},
    {"tflite.SQUARED_DIFFERENCE", .types = {MICRO_USUAL | ON_I32}, .takes = has_codes,
     .prepare = prepare_squared_difference},
    {"tflite.SUB", .types = {MICRO_USUAL | ON_I32}, .takes = has_codes, .prepare = prepare_sub},
    {0},
};
