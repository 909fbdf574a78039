#include "ops/arithmetics/xnnpack/layers.h"

#include <stdlib.h>

#include "ops/arithmetics/ratios.h"
#include "ops/dialects/tflite/shared/layer_shuffled.h"

static bool takes_weights(const op_node *node)
{
    const layer_kind kind = layer_kind_of(node);
    const tensor *filter = &node->in[1];
    if (filter->dtype == DT_I4)
        return kind == FULLY_CONNECTED && filter->shape.dims[1] % 2 == 0;
    if (filter->dtype == DT_I2)
        return filter->shape.dims[1] % 4 == 0 &&
               (int64_t)filter->quant.count == size_on(filter, 0) &&
               layer_input_type(node) == node->out[0].dtype;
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

/* The delegate checks no more of a depth_multiplier than this before it takes the node. */
static bool multiplier_divides_channels(const op_node *node)
{
    const int64_t stated = ((const layer_attrs *)node->attrs)->depth_multiplier;
    return stated > 0 && size_on(&node->out[0], 3) % stated == 0;
}

bool xnnpack_takes_layer(const op_node *node)
{
    if (layer_kind_of(node) == TRANSPOSE_CONV && !takes_transposed_window(node))
        return false;
    if (misstates_multiplier(node) && !multiplier_divides_channels(node))
        return false;
    return layer_input_type(node) != DT_I16 && layer_activation(node) <= FUSED_RELU6 &&
           !has_shuffled_weights(node) && takes_weights(node);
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

/* Narrow weights are held in the high bits of a byte, and the bias is shifted to match. One bit is
 * left for the products. */
static bool check_shifted_bias(op_ctx *ctx, const op_node *node)
{
    const tensor *bias = &node->in[layer_bias_port(FULLY_CONNECTED)];
    const int bits = 30 - (8 - (int)dtype_bits(node->in[1].dtype));
    for (size_t i = 0; tensor_is_present(bias) && i < tensor_count(bias); i++)
        if (llabs(tensor_integer(bias, i)) >> bits != 0)
            return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                        "element %zu of the bias is past 2^%d, where XNNPACK's sums of %s weights "
                        "can overflow; give another arithmetic",
                        i, bits, dtype_name(node->in[1].dtype));
    return true;
}

bool xnnpack_layer_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                        const xnnpack_layer_rules *rules)
{
    if (layer_kind_of(node) == DEPTHWISE_CONV && layer_bias_type(node) == DT_NONE)
        return refuse_layer_arithmetic(ctx, node, "without a bias, which the delegate requires");
    if (misstates_multiplier(node))
        return refuse_layer_arithmetic(
            ctx, node, "when depth_multiplier is not that of the shapes, which it believes");
    if (is_hybrid_layer(node))
        return plan_hybrid(ctx, node, plan, rules);
    const op_node own = with_ratios_in(node, RATIO_FLOAT);
    const bool has_narrow_weights = dtype_bits(node->in[1].dtype) < 8;
    return plan_layer(ctx, &own, plan, &rules->on_codes) &&
           (!has_narrow_weights || plan_with_check(ctx, plan, check_shifted_bias));
}
