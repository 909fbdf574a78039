#include "ops/arithmetics/xnnpack/layers.h"

#include "ops/arithmetics/ratios.h"

static bool takes_weights(const op_node *node)
{
    const layer_kind kind = layer_kind_of(node);
    const tensor *filter = &node->in[1];
    if (filter->dtype == DT_I4)
        return kind == FULLY_CONNECTED && filter->shape.dims[1] % 2 == 0;
    if (is_hybrid_layer(node))
        return kind != DEPTHWISE_CONV && filter->dtype == DT_I8;
    return node->out[0].dtype == layer_input_type(node);
}

static bool leaves_gaps(window_axis axis)
{
    return axis.stride > axis.kernel;
}

static bool takes_transposed_window(const op_node *node)
{
    const bool has_gaps =
        leaves_gaps(layer_axis(node, LAYER_HEIGHT)) || leaves_gaps(layer_axis(node, LAYER_WIDTH));
    return is_reversible(node) && !(has_gaps && is_padded_same(node));
}

bool xnnpack_takes_layer(const op_node *node)
{
    if (layer_kind_of(node) == TRANSPOSE_CONV && !takes_transposed_window(node))
        return false;
    return layer_input_type(node) != DT_I16 && layer_activation(node) <= FUSED_RELU6 &&
           takes_weights(node);
}

bool has_int8_weights_off_zero(const op_node *node)
{
    return layer_input_type(node) == DT_I8 && tensor_zero_point(&node->in[1]) != 0;
}

/* Its range is scaled by multiplying, all in FP32. */
row_coding xnnpack_coding(float min, float max)
{
    const float inverse = min == max ? 1 : (INT8_MAX - INT8_MIN) / (max - min);
    const float low = min * inverse, high = max * inverse;
    const float zero_point =
        (INT8_MIN + low) + (INT8_MAX + high) > 0 ? INT8_MIN - low : INT8_MAX - high;
    return (row_coding){1 / inverse, inverse, rintf(fminf(fmaxf(zero_point, INT8_MIN), INT8_MAX)),
                        TIES_TO_EVEN};
}

static bool layer_range(op_ctx *ctx, const op_node *node, int activation, code_range *range)
{
    if (!fused_code_range(ctx, node, activation, range))
        return false;
    *range = xnnpack_code_range(node, activation);
    return true;
}

xnnpack_layer_rules xnnpack_usual_layer_rules(const op_node *node)
{
    const layer_kind kind = layer_kind_of(node);
    return (xnnpack_layer_rules){.on_codes = {.precision = RATIO_FLOAT,
                                              .rounding = ROUND_FP32_HALF_EVEN,
                                              .rounded_channels = ALL_CHANNELS,
                                              .find_range = layer_range},
                                 .coder = xnnpack_coding,
                                 .codes_each_position =
                                     kind == FULLY_CONNECTED || kind == BATCH_MATMUL};
}

static bool check_hybrid_matmul(op_ctx *ctx, const op_node *node)
{
    const tensor *weights = &node->in[1];
    if (((const layer_attrs *)node->attrs)->adj_x)
        return refuse_layer_arithmetic(ctx, node,
                                       "under dynamic range with adj_x, which can crash it");
    if (weights->quant.count > 1 && shape_product(&weights->shape, 0, weights->shape.rank - 2) > 1)
        return refuse_layer_arithmetic(
            ctx, node, "when several matrices share a scale for each column, on which it fails");
    return true;
}

static bool plan_hybrid(op_ctx *ctx, const op_node *node, op_plan *plan,
                        const xnnpack_layer_rules *rules)
{
    if (layer_kind_of(node) == BATCH_MATMUL && !check_hybrid_matmul(ctx, node))
        return false;
    if (node->in[1].quant.block_size > 0)
        return refuse_layer_arithmetic(ctx, node, "on weights that are quantized in blocks");
    const float_range range = open_float_range(layer_activation(node));
    const hybrid_recipe recipe = {rules->coder, rules->codes_each_position, SCALES_FUSED, range.min,
                                  range.max};
    return plan_hybrid_layer(ctx, node, plan, &recipe);
}

bool xnnpack_layer_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                        const xnnpack_layer_rules *rules)
{
    if (layer_kind_of(node) == DEPTHWISE_CONV && layer_bias_type(node) == DT_NONE)
        return refuse_layer_arithmetic(ctx, node, "without a bias, which the delegate requires");
    if (is_hybrid_layer(node))
        return plan_hybrid(ctx, node, plan, rules);
    if (node->in[1].dtype == DT_I4)
        return refuse_layer_arithmetic(ctx, node, "on INT8 input with INT4 weights");
    const op_node own = with_ratios_in(node, RATIO_FLOAT);
    return plan_layer(ctx, &own, plan, &rules->on_codes);
}
