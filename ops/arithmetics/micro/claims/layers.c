#include "ops/arithmetics/layer_windows.h"
#include "ops/arithmetics/micro/datatypes.h"

/* The bias's datatype decides, not quantized_bias_type; but TRANSPOSE_CONV has only 64 bits. */
static bool sums_in_64_bits(const op_node *node)
{
    if (layer_input_type(node) != DT_I16)
        return false;
    if (layer_kind_of(node) == TRANSPOSE_CONV)
        return true;
    if (layer_bias_type(node) != DT_NONE)
        return layer_bias_type(node) == DT_I64;
    return usual_layer_rules(node).sums_in_64_bits;
}

/* It has no dynamic range, and INT4 only under INT8. */
static dtype_set filters_for(const op_node *node)
{
    const dtype input = layer_input_type(node);
    const dtype_set usual = usual_layer_rules(node).filters;
    const bool is_per_channel_matrix =
        layer_kind_of(node) == FULLY_CONNECTED && node->in[1].quant.count > 1;
    if (input == DT_F32)
        return ON_F32;
    return input == DT_I8 && !is_per_channel_matrix ? usual : usual & ~DT_BIT(DT_I4);
}

static bool infer_layer(op_ctx *ctx, op_node *node)
{
    const layer_rules rules = {.filters = filters_for(node),
                               .sums_in_64_bits = sums_in_64_bits(node),
                               .may_omit_conv_bias = true,
                               .takes_any_activation = true,
                               .takes_int16_zero_points = layer_kind_of(node) == FULLY_CONNECTED};
    return infer_layer_under(ctx, node, &rules);
}

static bool prepare_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (misstates_multiplier(node))
        return refuse_layer_arithmetic(ctx, node,
                                       "when depth_multiplier is not that of the shapes");
    layer_rounding how = usual_layer_rounding(node);
    how.sums_in_64_bits = sums_in_64_bits(node);
    return plan_layer(ctx, node, plan, &how);
}

const op_claim micro_layers_claims[] = {
    {"tflite.BATCH_MATMUL", .infer = infer_layer, .prepare = prepare_layer},
    {"tflite.CONV_2D", .types = {MICRO_USUAL}, .infer = infer_layer, .prepare = prepare_layer},
    {"tflite.DEPTHWISE_CONV_2D", .types = {MICRO_USUAL}, .lacks = LACKS({{ON_I8, ON_I8}, ON_U8}),
     .infer = infer_layer, .prepare = prepare_layer},
    {"tflite.FULLY_CONNECTED", .types = {MICRO_USUAL}, .infer = infer_layer,
     .prepare = prepare_layer},
    {"tflite.TRANSPOSE_CONV", .types = {MICRO_USUAL}, .lacks = LACKS({{ON_ALL & ~ON_I32}}),
     .infer = infer_layer, .prepare = prepare_layer},
    {0},
};
