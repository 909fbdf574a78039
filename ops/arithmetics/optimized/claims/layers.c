/* The layers with weights. Their vector loops send ties upward in both roundings. */
#include "ops/arithmetics/layer_windows.h"
#include "ops/core/claim.h"
#include "ops/dialects/tflite/shared/layer_shuffled.h"

/* 64-bit sums are left to the reference kernels. */
static layer_rounding rounding_upward(const op_node *node)
{
    layer_rounding how = usual_layer_rounding(node);
    if (!how.sums_in_64_bits)
        how.rounding = ROUND_DOUBLE_UP;
    return how;
}

static size_t channels_in_vectors(const op_node *node)
{
    const size_t channels = (size_t)node->out[0].shape.dims[3];
    return channels - channels % vector_lanes(node, DT_I16);
}

static bool has_no_groups(const op_node *node)
{
    return !has_groups(node);
}

static bool prepare_upward(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const layer_rounding how = rounding_upward(node);
    return plan_layer(ctx, node, plan, &how);
}

static bool plan_hybrid_in_order(op_ctx *ctx, const op_node *node, op_plan *plan, scale_order order)
{
    hybrid_recipe recipe = usual_hybrid_recipe(node);
    recipe.order = order;
    return plan_hybrid_layer(ctx, node, plan, &recipe);
}

static bool prepare_convolution(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return is_hybrid_layer(node) ? plan_hybrid_in_order(ctx, node, plan, SCALES_TOGETHER)
                                 : prepare_upward(ctx, node, plan);
}

static bool prepare_batch_matmul(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    layer_rounding how = rounding_upward(node);
    how.centres_plain_sums = true;
    return plan_layer(ctx, node, plan, &how);
}

static bool prepare_depthwise(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const dtype type = layer_input_type(node);
    if (type != DT_I16 && layer_bias_type(node) == DT_NONE)
        return refuse_layer_arithmetic(ctx, node, "without a bias, on which that kernel crashes");
    if (is_hybrid_layer(node))
        return plan_hybrid_in_order(ctx, node, plan, SCALES_WEIGHTS_FIRST);
    layer_rounding how = rounding_upward(node);
    how.rounded_channels = type == DT_U8 ? 0 : channels_in_vectors(node);
    return plan_layer(ctx, node, plan, &how);
}

static bool prepare_transposed(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!is_reversible(node))
        return refuse_layer_arithmetic(
            ctx, node, "when a convolution of output_shape would not give the input's size");
    layer_rounding how = rounding_upward(node);
    if (layer_input_type(node) == DT_U8)
        how.tail = tensor_count(&node->out[0]) % vector_lanes(node, DT_U8);
    else
        how.rounded_channels = channels_in_vectors(node);
    return plan_layer(ctx, node, plan, &how);
}

/* With INT16 input, weights that have a zero point are left to the reference kernel. */
static bool takes_fully_connected(const op_node *node)
{
    const tensor *filter = &node->in[1];
    return layer_input_type(node) != DT_I16 || !tensor_is_quantized(filter) ||
           tensor_zero_point(filter) == 0;
}

static bool infer_fully_connected(op_ctx *ctx, op_node *node)
{
    layer_rules rules = usual_layer_rules(node);
    rules.has_unannounced_int32_bias = takes_fully_connected(node);
    return infer_layer_under(ctx, node, &rules);
}

/* Large enough INT4 weights have a kernel of their own, which knows no asymmetric input. */
static bool has_int4_kernel(const op_node *node)
{
    enum { LEAST_UNITS = 4, LEAST_DEPTH = 32 };
    const int64_t *sizes = node->in[1].shape.dims;
    return is_hybrid_layer(node) && node->in[1].dtype == DT_I4 && sizes[0] >= LEAST_UNITS &&
           sizes[1] >= LEAST_DEPTH && sizes[1] % 2 == 0;
}

static bool prepare_fully_connected(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (has_shuffled_weights(node))
        return plan_shuffled_layer(ctx, node, plan, SHUFFLED_OPTIMIZED);
    if (misreads_zero_point(node))
        return refuse_layer_arithmetic(ctx, node, "from INT8 with a negative zero point to INT16");
    if (has_int4_kernel(node)) {
        hybrid_recipe recipe = usual_hybrid_recipe(node);
        recipe.coder = symmetric_coding;
        return plan_hybrid_layer(ctx, node, plan, &recipe);
    }
    layer_rounding how = rounding_upward(node);
    if (layer_bias_type(node) == DT_NONE) {
        how.sums_in_64_bits = false;
        how.rounding = ROUND_DOUBLE_UP;
    }
    return plan_layer(ctx, node, plan, &how);
}

const op_claim optimized_layers_claims[] = {
    {"tflite.BATCH_MATMUL", .prepare = prepare_batch_matmul},
    {"tflite.CONV_2D", .takes = has_no_groups, .prepare = prepare_convolution},
    {"tflite.DEPTHWISE_CONV_2D", .prepare = prepare_depthwise},
    {"tflite.FULLY_CONNECTED", .infer = infer_fully_connected, .takes = takes_fully_connected,
     .prepare = prepare_fully_connected},
    {"tflite.TRANSPOSE_CONV", .prepare = prepare_transposed},
    {0},
};
