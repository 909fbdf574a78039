/* The layers that have other kernels on this processor. Most go through ruy, which rounds once. */
#include "ops/arithmetics/layer_windows.h"
#include "ops/arithmetics/litert_optimized/choices.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/layer_shuffled.h"

static bool takes_convolution(const op_node *node)
{
    return has_codes(node) && !has_groups(node) && !usual_layer_rules(node).sums_in_64_bits;
}

static bool takes_fully_connected(const op_node *node)
{
    return has_codes(node) && !is_left_to_reference(node) && !misreads_zero_point(node) &&
           !has_shuffled_weights(node);
}

/* A matrix times one vector of bytes bypasses ruy, for a kernel that rounds twice. */
static bool has_vector_kernel(const op_node *node)
{
    enum { LEAST_CHANNELS = 4, LEAST_DEPTH = 8 };
    const shape *filter = &node->in[1].shape;
    const size_t channels = (size_t)filter->dims[0];
    return dtype_in(layer_input_type(node), TFLITE_BYTES) &&
           tensor_count(&node->out[0]) == channels && channels >= LEAST_CHANNELS &&
           shape_product(filter, 1, filter->rank) >= LEAST_DEPTH;
}

static bool prepare_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    layer_rounding how = usual_layer_rounding(node);
    how.rounding = has_vector_kernel(node) ? ROUND_DOUBLE_UP : ROUND_HALF_UP;
    how.sums_in_64_bits = false;
    return plan_layer(ctx, node, plan, &how);
}

static bool suits_3x3_kernel(const window_axis *axis, const window_axis *other)
{
    const bool stays_inside = window_source(axis, axis->output - 1, 2) < axis->input;
    return axis->kernel == 3 && axis->dilation == 1 && axis->stride <= 2 &&
           axis->stride == other->stride && axis->before == other->before &&
           (axis->before == 0 ? stays_inside : axis->input > 1 || other->input == 1);
}

/* 8-bit codes have kernels for the usual 3 by 3 windows. */
static bool takes_depthwise(const op_node *node)
{
    const window_axis rows = layer_axis(node, LAYER_HEIGHT),
                      columns = layer_axis(node, LAYER_WIDTH);
    const int64_t channels = size_on(&node->in[0], 3);
    return has_bytes(node) && layer_bias_type(node) != DT_NONE &&
           channels == size_on(&node->out[0], 3) &&
           (size_t)channels % vector_lanes(node, DT_I16) == 0 &&
           suits_3x3_kernel(&rows, &columns) && suits_3x3_kernel(&columns, &rows);
}

static bool has_ratio_of_one_or_more(const op_node *node)
{
    const double over_output = (double)tensor_scale(&node->in[0]) / tensor_scale(&node->out[0]);
    for (size_t channel = 0; channel < node->in[1].quant.count; channel++)
        if (channel_scale(&node->in[1], channel) * over_output >= 1)
            return true;
    return false;
}

/* They send ties upward in both roundings. */
static bool prepare_depthwise(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (has_int8(node) && has_ratio_of_one_or_more(node))
        return refuse_layer_arithmetic(
            ctx, node, "with a ratio of 1 or more, where the 3 by 3 kernel loses low bits");
    layer_rounding how = usual_layer_rounding(node);
    how.rounding = ROUND_DOUBLE_UP;
    return plan_layer(ctx, node, plan, &how);
}

const op_claim litert_optimized_arm64_layers_claims[] = {
    {"tflite.CONV_2D", .takes = takes_convolution, .prepare = prepare_layer},
    {"tflite.DEPTHWISE_CONV_2D", .takes = takes_depthwise, .prepare = prepare_depthwise},
    {"tflite.FULLY_CONNECTED", .takes = takes_fully_connected, .prepare = prepare_layer},
    {0},
};
