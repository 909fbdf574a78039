/* The layers with weights, without the defects of the older XNNPACK. */
#include "ops/arithmetics/litert_xnnpack/layers.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/layer_blocks.h"

/* The delegate declines weights in blocks whose length is no multiple of this. */
enum { BLOCK_STEP = 32 };

static bool is_pointwise_convolution(const op_node *node)
{
    if (layer_kind_of(node) != CONV || has_groups(node))
        return false;
    const window_axis rows = layer_axis(node, LAYER_HEIGHT),
                      columns = layer_axis(node, LAYER_WIDTH);
    return rows.kernel == 1 && columns.kernel == 1 && rows.stride == 1 && columns.stride == 1;
}

xnnpack_layer_rules litert_xnnpack_layer_rules(const op_node *node)
{
    xnnpack_layer_rules rules = xnnpack_usual_layer_rules(node);
    if (is_pointwise_convolution(node) && tensor_count(&node->in[1]) > 1)
        rules.codes_each_position = true;
    return rules;
}

static bool prepare_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const xnnpack_layer_rules rules = litert_xnnpack_layer_rules(node);
    return xnnpack_layer_plan(ctx, node, plan, &rules);
}

static bool prepare_fully_connected(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const int64_t block = node->in[1].quant.block_size;
    if (block == 0)
        return prepare_layer(ctx, node, plan);
    if (block % BLOCK_STEP != 0)
        return plan_block_layer(ctx, node, plan);
    const block_recipe recipe = {xnnpack_coding, .has_bf16_scales = true,
                                 open_float_range(layer_activation(node))};
    return plan_block_layer_under(ctx, node, plan, &recipe);
}

static bool takes_batch_matmul(const op_node *node)
{
    return has_int8(node) && !has_int8_weights_off_zero(node);
}

static bool takes_fully_connected(const op_node *node)
{
    return xnnpack_takes_layer(node) && !has_int8_weights_off_zero(node);
}

const op_claim litert_xnnpack_layers_claims[] = {
    {"tflite.BATCH_MATMUL", .takes = takes_batch_matmul, .prepare = prepare_layer},
    {"tflite.CONV_2D", .takes = xnnpack_takes_layer, .prepare = prepare_layer},
    {"tflite.DEPTHWISE_CONV_2D", .takes = xnnpack_takes_layer, .prepare = prepare_layer},
    {"tflite.FULLY_CONNECTED", .takes = takes_fully_connected, .prepare = prepare_fully_connected},
    {0},
};
