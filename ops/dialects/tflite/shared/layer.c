#include "ops/dialects/tflite/shared/layer.h"

#include <inttypes.h>
#include <math.h>

#include "ops/dialects/tflite/shared/builds.h"
#include "ops/quant/wide.h"

enum { MAX_MATMUL_RANK = 5, CHANNEL_BLOCK = 8, FLAT_BLOCK = 16 };

/* DT_NONE without a bias. */
static dtype bias_type(const op_node *node, layer_kind kind)
{
    return kind == BATCH_MATMUL ? DT_NONE : node->in[layer_bias_port(kind)].dtype;
}

bool check_layer_types(op_ctx *ctx, const op_node *node, layer_kind kind, dtype filter,
                       dtype_set bias)
{
    const tensor *input = &node->in[layer_input_port(kind)], *given = &node->in[1];
    if (given->dtype != filter)
        return fail_datatype(ctx, given, "%s is %s, but %s is %s; give %s", given->name,
                             dtype_name(given->dtype), input->name, dtype_name(input->dtype),
                             dtype_name(filter));
    dtype type = bias_type(node, kind);
    return type == DT_NONE || dtype_in(type, bias) ||
           fail_datatype(ctx, &node->in[layer_bias_port(kind)],
                         "bias is %s, but input is %s; give %s", dtype_name(type),
                         dtype_name(input->dtype), dtypes_phrase(bias).text);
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

static rescaler channel_rescaler(const op_node *node, const contraction *c,
                                 const layer_arithmetic *how, size_t channel)
{
    const op_arithmetic *a = &node->arithmetic;
    double ratio = scale_ratio(a, how->precision, tensor_scale(&node->in[c->input.port]),
                               channel_scale(&node->in[1], channel), tensor_scale(&node->out[0]));
    rounding_mode rounding = channel < how->rounded_channels ? how->rounding : ROUND_DOUBLE;
    return how->sums_in_64_bits && rounding == ROUND_DOUBLE ? wide_rescaler_for(a, ratio)
                                                            : rescaler_for(a, rounding, ratio);
}

bool plan_layer(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                const layer_arithmetic *how)
{
    int activation = ((const layer_attrs *)node->attrs)->fused_activation_function;
    const tensor *input = &node->in[c->input.port], *filter = &node->in[1];
    if (input->dtype == DT_F32) {
        float_range range = attr_find(node->def->attrs, "fused_activation_function")
                                ? fused_float_range(activation)
                                : (float_range){-INFINITY, INFINITY};
        return float_contraction_plan(ctx, node, plan, c,
                                      (float_recipe){1, 1, range.min, range.max});
    }
    size_t channels = contraction_channels(node, c);

    int32_t *zero_points = ctx_alloc(ctx, channels, sizeof *zero_points);
    rescaler *rescalers = ctx_alloc(ctx, channels, sizeof *rescalers);
    integer_recipe recipe = {tensor_zero_point(input), zero_points, how->sums_in_64_bits,
                             rescalers};
    if (!zero_points || !rescalers || !fused_code_range(ctx, node, activation, &recipe.range))
        return false;
    if (how->has_xnnpack_range)
        recipe.range = xnnpack_code_range(node, activation);
    if (how->omits_lowest_code && recipe.range.min == dtype_min(input->dtype)) {
        recipe.range.min++;
        recipe.range.max += recipe.range.max < recipe.range.min;
    }
    for (size_t i = 0; i < channels; i++) {
        zero_points[i] = (int32_t)filter->quant.zero_points[filter->quant.count > 1 ? i : 0];
        rescalers[i] = channel_rescaler(node, c, how, i);
    }
    recipe.tail = how->tail;
    if (how->tail > 0)
        recipe.tail_rescaler = channel_rescaler(node, c, how, SIZE_MAX);
    return integer_contraction_plan(ctx, node, plan, c, &recipe);
}

static bool sums_in_64_bits(const op_node *node, layer_kind kind)
{
    if (node->in[layer_input_port(kind)].dtype != DT_I16)
        return false;
    if (follows(node, ARITHMETIC_MICRO) && kind == TRANSPOSE_CONV)
        return true;
    if (follows(node, ARITHMETIC_MICRO) && bias_type(node, kind) != DT_NONE)
        return bias_type(node, kind) == DT_I64;
    return ((const layer_attrs *)node->attrs)->quantized_bias_type != TENSOR_TYPE_INT32;
}

/* FULLY_CONNECTED leaves weights with a zero point to the reference kernel. */
static bool has_optimized_int16(const op_node *node)
{
    const tensor *filter = &node->in[1];
    return follows_optimized(node) &&
           !(tensor_is_quantized(filter) && tensor_zero_point(filter) != 0);
}

static bool check_types(op_ctx *ctx, const op_node *node, layer_kind kind)
{
    dtype type = node->in[layer_input_port(kind)].dtype;
    if (type != DT_I16 || kind == BATCH_MATMUL)
        return check_layer_types(ctx, node, kind, type, type == DT_F32 ? ON_F32 : ON_I32);
    if (!check_layer_types(ctx, node, kind, DT_I8,
                           kind == DEPTHWISE_CONV ? ON_I64 : ON_I32 | ON_I64))
        return false;
    dtype bias = bias_type(node, kind), wanted = sums_in_64_bits(node, kind) ? DT_I64 : DT_I32;
    const bool goes_by_the_bias = bias == DT_I32 &&
                                  dtype_in(node->declared_output, DT_BIT(DT_NONE) | ON_I16) &&
                                  (follows(node, ARITHMETIC_LITERT) ||
                                   (kind == FULLY_CONNECTED && has_optimized_int16(node)));
    return bias == DT_NONE || bias == wanted ||
           fail_key(ctx, goes_by_the_bias ? ERR_UNSUPPORTED : ERR_DATATYPE,
                    node->in[layer_bias_port(kind)].path, "datatype",
                    "bias is %s, but quantized_bias_type selects %s; give that, or set it to %s",
                    dtype_name(bias), dtype_name(wanted), dtype_name(bias));
}

static bool check_filter_quantization(op_ctx *ctx, const op_node *node, layer_kind kind)
{
    const tensor *filter = &node->in[1];
    if (filter->dtype == DT_U8 && filter->quant.count > 1)
        return fail_quantization(ctx, filter, "filter is UINT8 with %zu scales; give 1, or INT8",
                                 filter->quant.count);
    bool takes_zero_point = filter->dtype == DT_U8 || kind == BATCH_MATMUL ||
                            (kind == FULLY_CONNECTED && filter->quant.count == 1);
    return takes_zero_point || require_symmetric_filter(ctx, filter);
}

bool infer_tflite_layer(op_ctx *ctx, op_node *node, layer_kind kind)
{
    if (kind == CONV && bias_type(node, kind) == DT_NONE && !follows(node, ARITHMETIC_MICRO))
        return fail(
            ctx, ERR_INPUT_COUNT, "/inputs",
            "input 2, bias, is left out, which only the micro arithmetic allows; give zeros");
    return check_types(ctx, node, kind) && infer_layer_shape(ctx, node, kind, MAX_MATMUL_RANK) &&
           (kind == FULLY_CONNECTED ? require_symmetric_outside_micro
                                    : require_symmetric_int16)(ctx, node) &&
           check_filter_quantization(ctx, node, kind);
}

static bool refuse_arithmetic(op_ctx *ctx, const op_node *node, const char *when)
{
    return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "opserve has no %s arithmetic for it %s; give another arithmetic",
                arithmetic_names[node->arithmetic.id], when);
}

/* TRANSPOSE_CONV's reference kernel takes an input of any size; the others assume this one. */
static bool is_consistent(const window *w)
{
    for (const window_axis *a = w->axes; a < w->axes + w->rank; a++)
        if (a->input != (a->output + a->before + a->after - a->kernel) / a->stride + 1)
            return false;
    return true;
}

static bool is_same_with_gaps(const window *w)
{
    return w->padding == PADDING_SAME_UPPER &&
           (w->axes[0].stride > w->axes[0].kernel || w->axes[1].stride > w->axes[1].kernel);
}

/* XNNPACK subtracts without sign, and so misplaces a SAME window that needs less than no padding.
 */
static bool underflows_padding(const window *w)
{
    for (const window_axis *a = w->axes; a < w->axes + w->rank; a++)
        if (window_source(a, a->output - 1, a->kernel - 1) + 1 < a->input)
            return w->padding == PADDING_SAME_UPPER && window_volume(w) > 1;
    return false;
}

static bool follow_optimized(op_ctx *ctx, const op_node *node, layer_kind kind,
                             const contraction *c, layer_arithmetic *how)
{
    dtype type = node->in[c->input.port].dtype;
    if (kind == DEPTHWISE_CONV && !c->has_bias && type != DT_I16)
        return refuse_arithmetic(ctx, node, "without a bias, on which that kernel crashes");
    if (kind == TRANSPOSE_CONV && !is_consistent(&c->window))
        return refuse_arithmetic(
            ctx, node, "when a convolution of output_shape would not give the input's size");
    if (kind == FULLY_CONNECTED && type == DT_I16) {
        if (!has_optimized_int16(node))
            return true;
        how->sums_in_64_bits &= c->has_bias;
    }
    if (how->sums_in_64_bits || (kind == CONV && c->groups > 1) ||
        (kind == DEPTHWISE_CONV && type == DT_U8))
        return true;
    how->rounding = ROUND_DOUBLE_UP;
    if (kind == TRANSPOSE_CONV && type == DT_U8)
        how->tail = tensor_count(&node->out[0]) % FLAT_BLOCK;
    else if (kind == DEPTHWISE_CONV || kind == TRANSPOSE_CONV)
        how->rounded_channels = c->groups * c->columns / CHANNEL_BLOCK * CHANNEL_BLOCK;
    return true;
}

static bool follow_xnnpack(op_ctx *ctx, const op_node *node, layer_kind kind, const contraction *c,
                           layer_arithmetic *how)
{
    dtype type = node->in[c->input.port].dtype;
    int activation = ((const layer_attrs *)node->attrs)->fused_activation_function;
    bool is_declined =
        type == DT_I16 || kind == BATCH_MATMUL || activation > FUSED_RELU6 ||
        (kind == TRANSPOSE_CONV && (is_same_with_gaps(&c->window) || !is_consistent(&c->window)));
    if (is_declined)
        return follow_optimized(ctx, node, kind, c, how);
    if (kind == DEPTHWISE_CONV && !c->has_bias)
        return refuse_arithmetic(ctx, node, "without a bias, which the delegate requires");
    if ((kind == CONV || kind == DEPTHWISE_CONV) && underflows_padding(&c->window))
        return refuse_arithmetic(
            ctx, node, "when SAME windows stop short of the input's end, which XNNPACK gets wrong");
    if (type == DT_I8 && tensor_zero_point(&node->in[1]) != 0)
        return refuse_arithmetic(ctx, node, "on INT8 weights with a zero point");
    how->precision = RATIO_FLOAT;
    how->rounding = ROUND_FP32_HALF_EVEN;
    how->has_xnnpack_range = true;
    return true;
}

static bool follow_arithmetic(op_ctx *ctx, const op_node *node, layer_kind kind,
                              const contraction *c, layer_arithmetic *how)
{
    switch (node->arithmetic.id) {
    case ARITHMETIC_XNNPACK:
        return follow_xnnpack(ctx, node, kind, c, how);
    case ARITHMETIC_OPTIMIZED:
        return follow_optimized(ctx, node, kind, c, how);
    case ARITHMETIC_LITERT:
        how->precision = RATIO_DOUBLE;
        if (kind == FULLY_CONNECTED)
            how->rounding = ROUND_FP64_HALF_AWAY;
        return true;
    case ARITHMETIC_MICRO:
        how->precision = RATIO_DOUBLE;
        return true;
    default:
        return true;
    }
}

bool prepare_tflite_layer(op_ctx *ctx, const op_node *node, op_plan *plan, layer_kind kind)
{
    const tensor *filter = &node->in[1];
    bool is_matrix = kind == FULLY_CONNECTED || kind == BATCH_MATMUL;
    bool is_mixed = filter->dtype == DT_U8 || (is_matrix && filter->quant.count == 1);
    layer_arithmetic how = {is_mixed ? RATIO_MIXED : RATIO_DOUBLE, ROUND_DOUBLE, SIZE_MAX,
                            sums_in_64_bits(node, kind)};
    contraction c;
    return layer_contraction(ctx, node, kind, &c) && follow_arithmetic(ctx, node, kind, &c, &how) &&
           plan_layer(ctx, node, plan, &c, &how);
}

void propose_tflite_layer(op_draft *draft, layer_kind kind)
{
    layer_draft layer = draft_layer_shapes(draft, kind, kind == CONV);
    dtype type = layer.input->dtype, bias = type == DT_F32 ? DT_F32 : DT_I32;
    layer.weights->dtype = type == DT_I16 && kind != BATCH_MATMUL ? DT_I8 : type;
    layer.output->dtype = type;
    if (type == DT_I16 && (kind == DEPTHWISE_CONV || !rng_one_in(draft->rng, 3)))
        bias = DT_I64;
    if (type == DT_I16 && bias == DT_I32)
        draft_set_int(draft, "quantized_bias_type", TENSOR_TYPE_INT32);
    else
        draft_unset(draft, "quantized_bias_type");
    if (layer.bias && (tensor_is_present(layer.bias) || kind == CONV || rng_one_in(draft->rng, 2)))
        layer.bias->dtype = bias;
    layer.is_symmetric = type != DT_U8 && kind != BATCH_MATMUL &&
                         (kind != FULLY_CONNECTED || !rng_one_in(draft->rng, 8));
    if (!layer.is_symmetric)
        layer.channel_axis = -1;
    if (type == DT_F32)
        layer.output->quant = (quantization){0};
    draft_layer_values(draft, &layer);
}
