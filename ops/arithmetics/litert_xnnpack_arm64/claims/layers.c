/* The layers that have other kernels on this processor. */
#include "ops/arithmetics/litert_xnnpack/layers.h"
#include "ops/dialects/tflite/shared/computed_shape.h"

/* The matrix products quantize their FP32 input with a kernel of their own, which serves no INT2
 * weights. */
static row_coding matrix_coding(float min, float max)
{
    row_coding coding = xnnpack_coding(min, max);
    coding.rounding = TIES_AWAY;
    return coding;
}

static bool is_hybrid_matrix_product(const op_node *node)
{
    return is_hybrid_layer(node) && node->in[1].dtype != DT_I2 &&
           litert_xnnpack_layer_rules(node).codes_each_position;
}

static bool takes_layer(const op_node *node)
{
    return xnnpack_takes_layer(node) && !has_computed_shape(node) &&
           (layer_input_type(node) == DT_U8 || is_hybrid_matrix_product(node));
}

/* UINT8 sums are rounded once in fixed point, with ties upward. */
static bool prepare_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    xnnpack_layer_rules rules = litert_xnnpack_layer_rules(node);
    rules.on_codes.rounding = ROUND_HALF_UP;
    rules.coder = matrix_coding;
    return xnnpack_layer_plan(ctx, node, plan, &rules);
}

const op_claim litert_xnnpack_arm64_layers_claims[] = {
    {"tflite.BATCH_MATMUL", .takes = is_hybrid_layer, .prepare = prepare_layer},
    {"tflite.CONV_2D", .takes = takes_layer, .prepare = prepare_layer},
    {"tflite.DEPTHWISE_CONV_2D", .takes = takes_layer, .prepare = prepare_layer},
    {"tflite.FULLY_CONNECTED", .takes = takes_layer, .prepare = prepare_layer},
    {"tflite.TRANSPOSE_CONV", .takes = takes_layer, .prepare = prepare_layer},
    {0},
};
