/* The layers with weights, with the two defects of this version. */
#include "ops/arithmetics/xnnpack/layers.h"
#include "ops/dialects/tflite/shared/computed_shape.h"

static bool prepare_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const xnnpack_layer_rules rules = xnnpack_usual_layer_rules(node);
    return xnnpack_layer_plan(ctx, node, plan, &rules);
}

static bool stops_short(window_axis axis)
{
    return window_source(&axis, axis.output - 1, axis.kernel - 1) + 1 < axis.input;
}

/* It subtracts without sign, so a SAME window that needs less than no padding gets billions of
 * rows of it. */
static bool underflows_padding(const op_node *node)
{
    const window_axis rows = layer_axis(node, LAYER_HEIGHT),
                      columns = layer_axis(node, LAYER_WIDTH);
    return is_padded_same(node) && (rows.kernel > 1 || columns.kernel > 1) &&
           (stops_short(rows) || stops_short(columns));
}

static bool prepare_convolution(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    xnnpack_layer_rules rules = xnnpack_usual_layer_rules(node);
    rules.on_codes.misses_input = underflows_padding(node);
    if (rules.on_codes.misses_input && is_hybrid_layer(node))
        return refuse_layer_arithmetic(
            ctx, node, "under dynamic range when SAME windows stop short of the input's end");
    return xnnpack_layer_plan(ctx, node, plan, &rules);
}

static bool takes_fully_connected(const op_node *node)
{
    return xnnpack_takes_layer(node) && (node->in[1].dtype != DT_I4 || is_hybrid_layer(node));
}

/* It takes the zero point of INT8 weights to be 0. */
static bool prepare_fully_connected(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const int64_t zero = 0;
    op_node own = *node;
    if (has_int8_weights_off_zero(node)) {
        if (!(own.in = ctx_copy(ctx, node->in, node->input_count * sizeof(tensor))))
            return false;
        own.in[1].quant.zero_points = &zero;
    }
    return prepare_layer(ctx, &own, plan);
}

static bool takes_transposed(const op_node *node)
{
    return xnnpack_takes_layer(node) && !has_computed_shape(node);
}

const op_claim xnnpack_layers_claims[] = {
    {"tflite.BATCH_MATMUL", .takes = is_hybrid_layer, .prepare = prepare_layer},
    {"tflite.CONV_2D", .takes = xnnpack_takes_layer, .prepare = prepare_convolution,
     .is_not_inherited = true},
    {"tflite.DEPTHWISE_CONV_2D", .takes = xnnpack_takes_layer, .prepare = prepare_convolution,
     .is_not_inherited = true},
    {"tflite.FULLY_CONNECTED", .takes = takes_fully_connected, .prepare = prepare_fully_connected,
     .is_not_inherited = true},
    {"tflite.TRANSPOSE_CONV", .takes = takes_transposed, .prepare = prepare_layer},
    {0},
};
