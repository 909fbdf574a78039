/* From a layer's rounding to the plan of its sums of products. */
#include <math.h>
#include <string.h>

#include "ops/dialects/tflite/shared/layer_shuffled.h"
#include "ops/quant/wide.h"

static rescaler channel_rescaler(const op_node *node, const contraction *c,
                                 const layer_rounding *how, size_t channel)
{
    const op_arithmetic *arithmetic = &node->arithmetic;
    const double ratio =
        scale_ratio(arithmetic, how->precision, tensor_scale(&node->in[c->input.port]),
                    channel_scale(&node->in[1], channel), tensor_scale(&node->out[0]));
    const rounding_mode rounding = channel < how->rounded_channels ? how->rounding : ROUND_DOUBLE;
    if (how->sums_in_64_bits && rounding == ROUND_DOUBLE)
        return wide_rescaler_for(arithmetic, ratio);
    return rescaler_for(arithmetic, rounding, ratio);
}

static bool plan_floats(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c)
{
    /* BATCH_MATMUL has no activation, so it alone lets infinities through. */
    const float_range range = layer_kind_of(node) == BATCH_MATMUL
                                  ? open_float_range(FUSED_NONE)
                                  : fused_float_range(layer_activation(node));
    return float_contraction_plan(ctx, node, plan, c, (float_recipe){1, 1, range.min, range.max});
}

static bool plan_codes(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                       const layer_rounding *how)
{
    const quantization *filter = &node->in[1].quant;
    const size_t channels = contraction_channels(node, c);
    int32_t *zero_points = ctx_alloc(ctx, channels, sizeof *zero_points);
    rescaler *rescalers = ctx_alloc(ctx, channels, sizeof *rescalers);
    integer_recipe recipe = {.input_zero_point = tensor_zero_point(&node->in[c->input.port]),
                             .weight_zero_points = zero_points,
                             .sums_in_64_bits = how->sums_in_64_bits,
                             .rescalers = rescalers,
                             .tail = how->tail};
    if (!zero_points || !rescalers)
        return false;
    for (size_t i = 0; i < channels; i++)
        zero_points[i] = (int32_t)filter->zero_points[filter->count > 1 ? i : 0];
    if (node->out[0].dtype == DT_I32) {
        recipe.rescalers = NULL;
        return integer_contraction_plan(ctx, node, plan, c, &recipe);
    }
    if (!how->find_range(ctx, node, layer_activation(node), &recipe.range))
        return false;
    for (size_t i = 0; i < channels; i++)
        rescalers[i] = channel_rescaler(node, c, how, i);
    if (how->tail > 0)
        recipe.tail_rescaler = channel_rescaler(node, c, how, ALL_CHANNELS);
    return integer_contraction_plan(ctx, node, plan, c, &recipe);
}

/* FULLY_CONNECTED from INT8 to INT16 runs the kernel for UINT8, on the same bytes. */
static op_node as_unsigned(const op_node *node, tensor in[3])
{
    op_node same = *node;
    same.in = memcpy(in, node->in, 3 * sizeof *in);
    in[0].dtype = in[1].dtype = DT_U8;
    return same;
}

static bool execute_unsigned(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *layer = state;
    tensor in[3];
    const op_node same = as_unsigned(node, in);
    return layer->execute(ctx, &same, layer->state);
}

static void trace_unsigned(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *layer = state;
    tensor in[3];
    const op_node same = as_unsigned(node, in);
    layer->trace(&same, layer->state, index, trace);
}

static bool plan_unsigned(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                          const layer_rounding *how)
{
    tensor in[3];
    const op_node same = as_unsigned(node, in);
    op_plan *layer = ctx_zeroed(ctx, 1, sizeof *layer);
    *plan = (op_plan){layer, execute_unsigned, trace_unsigned};
    return layer && plan_codes(ctx, &same, layer, c, how);
}

bool plan_layer(op_ctx *ctx, const op_node *node, op_plan *plan, const layer_rounding *how)
{
    if (is_hybrid_layer(node)) {
        const hybrid_recipe recipe = usual_hybrid_recipe(node);
        return plan_hybrid_layer(ctx, node, plan, &recipe);
    }
    contraction c;
    if (!layer_contraction(ctx, node, layer_kind_of(node), &c))
        return false;
    if (how->misses_input) {
        window_axis *rows = &c.window.axes[0];
        rows->before = (rows->output - 1) * rows->stride + window_extent(rows);
    }
    if (node->out[0].dtype == DT_I32 && !how->centres_plain_sums)
        return integer_contraction_plan(ctx, node, plan, &c, &(integer_recipe){0});
    if (layer_input_type(node) == DT_I8 && node->out[0].dtype == DT_I16)
        return plan_unsigned(ctx, node, plan, &c, how);
    return layer_input_type(node) == DT_F32 ? plan_floats(ctx, node, plan, &c)
                                            : plan_codes(ctx, node, plan, &c, how);
}

bool refuse_layer_arithmetic(op_ctx *ctx, const op_node *node, const char *when)
{
    return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "opserve has no %s arithmetic for it %s; give another arithmetic",
                arithmetic_base(&node->arithmetic)->name, when);
}

layer_rounding usual_layer_rounding(const op_node *node)
{
    const tensor *filter = &node->in[1];
    const layer_kind kind = layer_kind_of(node);
    const bool is_matrix = kind == FULLY_CONNECTED || kind == BATCH_MATMUL;
    const bool is_mixed = filter->dtype == DT_U8 || (is_matrix && filter->quant.count == 1);
    return (layer_rounding){.precision = is_mixed ? RATIO_MIXED : RATIO_DOUBLE,
                            .rounding = ROUND_DOUBLE,
                            .rounded_channels = ALL_CHANNELS,
                            .sums_in_64_bits = usual_layer_rules(node).sums_in_64_bits,
                            .find_range = fused_code_range};
}

bool prepare_tflite_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (has_shuffled_weights(node))
        return plan_shuffled_layer(ctx, node, plan, SHUFFLED_REFERENCE);
    const layer_rounding how = usual_layer_rounding(node);
    return plan_layer(ctx, node, plan, &how);
}
