/* Which datatypes and quantizations TensorFlow Lite's layers accept. */
#include "ops/dialects/tflite/shared/layer.h"

#include <inttypes.h>

#include "ops/dialects/tflite/shared/layer_shuffled.h"

enum { MAX_MATMUL_RANK = 5 };

dtype layer_input_type(const op_node *node)
{
    return node->in[layer_input_port(layer_kind_of(node))].dtype;
}

dtype layer_bias_type(const op_node *node)
{
    const layer_kind kind = layer_kind_of(node);
    return kind == BATCH_MATMUL ? DT_NONE : node->in[layer_bias_port(kind)].dtype;
}

bool is_hybrid_layer(const op_node *node)
{
    return layer_input_type(node) == DT_F32 && node->in[1].dtype != DT_F32;
}

static bool check_filter_type(op_ctx *ctx, const op_node *node, dtype_set filters)
{
    const tensor *input = &node->in[layer_input_port(layer_kind_of(node))], *given = &node->in[1];
    return dtype_in(given->dtype, filters) ||
           fail_datatype(ctx, given, "%s is %s, but %s is %s; give %s", given->name,
                         dtype_name(given->dtype), input->name, dtype_name(input->dtype),
                         dtypes_phrase(filters).text);
}

static bool check_bias_type(op_ctx *ctx, const op_node *node, dtype_set biases)
{
    const dtype type = layer_bias_type(node);
    return type == DT_NONE || dtype_in(type, biases) ||
           fail_datatype(ctx, &node->in[layer_bias_port(layer_kind_of(node))],
                         "bias is %s, but input is %s; give %s", dtype_name(type),
                         dtype_name(layer_input_type(node)), dtypes_phrase(biases).text);
}

bool check_layer_types(op_ctx *ctx, const op_node *node, dtype filter, dtype_set bias)
{
    return check_filter_type(ctx, node, DT_BIT(filter)) && check_bias_type(ctx, node, bias);
}

bool require_symmetric_filter(op_ctx *ctx, const tensor *filter)
{
    for (size_t i = 0; i < filter->quant.count; i++)
        if (filter->quant.zero_points[i] != 0)
            return fail_quantization(ctx, filter,
                                     "%s is %s with zero_point %" PRId64 ", which the kernel does "
                                     "not take; give 0",
                                     filter->name, dtype_name(filter->dtype),
                                     filter->quant.zero_points[i]);
    return true;
}

static dtype_set usual_filters(layer_kind kind, dtype input)
{
    static const struct {
        dtype_set on_floats, on_bytes, on_words; /* for FP32, INT8 and INT16 input */
    } filters[] = {
        [CONV] = {ON_F32 | TFLITE_BYTES | INT4_WEIGHTS, ON_I8 | INT4_WEIGHTS, ON_I8 | INT4_WEIGHTS},
        [DEPTHWISE_CONV] = {ON_F32 | ON_I8, ON_I8 | INT4_WEIGHTS, ON_I8},
        [TRANSPOSE_CONV] = {ON_F32 | ON_I8, ON_I8, ON_I8},
        [FULLY_CONNECTED] = {ON_F32 | TFLITE_BYTES | INT4_WEIGHTS, ON_I8 | INT4_WEIGHTS,
                             ON_I8 | INT4_WEIGHTS},
        [BATCH_MATMUL] = {ON_F32 | ON_I8, ON_I8, ON_I16},
    };
    switch (input) {
    case DT_F32:
        return filters[kind].on_floats;
    case DT_I8:
        return filters[kind].on_bytes;
    case DT_I16:
        return filters[kind].on_words;
    default:
        return DT_BIT(input);
    }
}

static dtype wide_output_of(const op_node *node)
{
    const dtype input = layer_input_type(node);
    const tensor *filter = &node->in[1];
    if (layer_kind_of(node) == BATCH_MATMUL)
        return input == DT_I8 ? DT_I32 : DT_NONE;
    const bool has_like_bytes = dtype_in(input, TFLITE_BYTES) && filter->dtype == input;
    return layer_kind_of(node) == FULLY_CONNECTED && has_like_bytes && filter->quant.count <= 1
               ? DT_I16
               : DT_NONE;
}

layer_rules usual_layer_rules(const op_node *node)
{
    const layer_attrs *attrs = node->attrs;
    const layer_kind kind = layer_kind_of(node);
    const dtype input = layer_input_type(node);
    return (layer_rules){.filters = usual_filters(kind, input),
                         .wide_output = wide_output_of(node),
                         .sums_in_64_bits =
                             input == DT_I16 && attrs->quantized_bias_type != TENSOR_TYPE_INT32,
                         .takes_any_activation = is_hybrid_layer(node)};
}

static bool check_bias_width(op_ctx *ctx, const op_node *node, const layer_rules *rules)
{
    const dtype bias = layer_bias_type(node), wanted = rules->sums_in_64_bits ? DT_I64 : DT_I32;
    if (bias == DT_NONE || bias == wanted)
        return true;
    const bool is_only_lacked = rules->has_unannounced_int32_bias && bias == DT_I32 &&
                                dtype_in(node->declared_output, DT_BIT(DT_NONE) | ON_I16);
    return fail_key(ctx, is_only_lacked ? ERR_UNSUPPORTED : ERR_DATATYPE,
                    node->in[layer_bias_port(layer_kind_of(node))].path, "datatype",
                    "bias is %s, but quantized_bias_type selects %s; give that, or set it to %s",
                    dtype_name(bias), dtype_name(wanted), dtype_name(bias));
}

static bool check_types(op_ctx *ctx, const op_node *node, const layer_rules *rules)
{
    const dtype type = layer_input_type(node);
    if (!check_filter_type(ctx, node, rules->filters))
        return false;
    if (type != DT_I16)
        return check_bias_type(ctx, node, type == DT_F32 ? ON_F32 : ON_I32);
    const dtype_set biases = layer_kind_of(node) == DEPTHWISE_CONV ? ON_I64 : ON_I32 | ON_I64;
    return check_bias_type(ctx, node, biases) &&
           (node->in[1].dtype == DT_I16 || check_bias_width(ctx, node, rules));
}

static bool check_hybrid_scales(op_ctx *ctx, const op_node *node)
{
    const layer_kind kind = layer_kind_of(node);
    const tensor *filter = &node->in[1];
    if (kind == DEPTHWISE_CONV && filter->quant.count == 1 && size_on(filter, 3) > 1)
        return fail_quantization(ctx, filter,
                                 "filter has one scale, but with FP32 input the kernel needs one "
                                 "for each output channel; give those");
    /* Every kernel but one passes over a zero point. */
    return kind != FULLY_CONNECTED || dtype_in(filter->dtype, TFLITE_BYTES) ||
           require_symmetric_filter(ctx, filter);
}

static bool check_filter_quantization(op_ctx *ctx, const op_node *node)
{
    const layer_kind kind = layer_kind_of(node);
    const tensor *filter = &node->in[1];
    if (filter->dtype == DT_U8 && filter->quant.count > 1)
        return fail_quantization(ctx, filter, "filter is UINT8 with %zu scales; give 1, or INT8",
                                 filter->quant.count);
    if (filter->quant.block_size > 0)
        return check_block_filter(ctx, node);
    if (is_hybrid_layer(node))
        return check_hybrid_scales(ctx, node);
    if (kind == BATCH_MATMUL && filter->quant.count > 1)
        return fail_quantization(ctx, filter, "%s has %zu scales; give 1, or FP32 as input1",
                                 filter->name, filter->quant.count);
    const bool is_own_width =
        dtype_bits(filter->dtype) >= 8 && node->out[0].dtype == layer_input_type(node);
    const bool takes_zero_point =
        filter->dtype == DT_U8 || (kind == BATCH_MATMUL && filter->dtype == node->in[0].dtype) ||
        (kind == FULLY_CONNECTED && filter->quant.count == 1 && is_own_width);
    return takes_zero_point || require_symmetric_filter(ctx, filter);
}

static bool check_bias_is_given(op_ctx *ctx, const op_node *node)
{
    if (layer_kind_of(node) != CONV || layer_bias_type(node) != DT_NONE)
        return true;
    return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                "input 2, bias, is left out, which only the micro arithmetic allows; give zeros");
}

/* The other layers take TANH and SIGN_BIT, and ignore them. */
static bool check_activation(op_ctx *ctx, const op_node *node)
{
    if (layer_kind_of(node) != FULLY_CONNECTED || layer_activation(node) <= FUSED_RELU6)
        return true;
    return fail_attribute(
        ctx, "fused_activation_function",
        "TensorFlow Lite refuses a fused %s here; give NONE, RELU, RELU_N1_TO_1 or RELU6",
        fused_activation_names[layer_activation(node)]);
}

bool infer_layer_under(op_ctx *ctx, op_node *node, const layer_rules *rules)
{
    if (has_shuffled_weights(node))
        return infer_shuffled_layer(ctx, node);
    const bool is_wide = rules->wide_output && node->declared_output == rules->wide_output;
    node->out[0].dtype = is_wide ? rules->wide_output : layer_input_type(node);
    return (rules->may_omit_conv_bias || check_bias_is_given(ctx, node)) &&
           (rules->takes_any_activation || check_activation(ctx, node)) &&
           check_types(ctx, node, rules) &&
           infer_layer_shape(ctx, node, layer_kind_of(node), MAX_MATMUL_RANK) &&
           (rules->takes_int16_zero_points || require_symmetric_int16(ctx, node)) &&
           check_filter_quantization(ctx, node);
}

bool infer_tflite_layer(op_ctx *ctx, op_node *node)
{
    const layer_rules rules = usual_layer_rules(node);
    return infer_layer_under(ctx, node, &rules);
}
