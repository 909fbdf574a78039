#include "ops/arithmetics/litert/kernels.h"
#include "ops/dialects/tflite/shared/layer_shuffled.h"

bool litert_infer_layer(op_ctx *ctx, op_node *node)
{
    layer_rules rules = usual_layer_rules(node);
    const dtype input = layer_input_type(node);
    if (layer_kind_of(node) == FULLY_CONNECTED && input != DT_U8)
        rules.filters |= INT2_WEIGHTS | (input == DT_I16 ? ON_I16 : 0);
    if (layer_kind_of(node) == BATCH_MATMUL && input == DT_I16)
        rules.filters |= ON_I8;
    rules.has_unannounced_int32_bias = true;
    return infer_layer_under(ctx, node, &rules);
}

bool litert_fully_connected_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (has_shuffled_weights(node))
        return plan_shuffled_layer(ctx, node, plan, SHUFFLED_REFERENCE);
    layer_rounding how = usual_layer_rounding(node);
    if (node->in[1].dtype == DT_I16)
        how.sums_in_64_bits = true;
    else
        how.rounding = ROUND_FP64_HALF_AWAY;
    return plan_layer(ctx, node, plan, &how);
}

const op_claim litert_layers_claims[] = {
    {"tflite.BATCH_MATMUL", .infer = litert_infer_layer},
    {"tflite.CONV_2D", .infer = litert_infer_layer},
    {"tflite.DEPTHWISE_CONV_2D", .infer = litert_infer_layer},
    {"tflite.FULLY_CONNECTED", .types[TYPE_U] = ON_F32 | TFLITE_CODES | INT4_WEIGHTS | INT2_WEIGHTS,
     .infer = litert_infer_layer, .prepare = litert_fully_connected_plan},
    {"tflite.TRANSPOSE_CONV", .infer = litert_infer_layer},
    {0},
};
