#include "ops/dialects/onnx/shared/integer_layer.h"

#include <inttypes.h>
#include <math.h>

#include "ops/families/matmul.h"

enum {
    INPUT_SCALE = 1,
    INPUT_ZERO_POINT = 2,
    WEIGHT_SCALE = 4,
    OUTPUT_SCALE = 6,
    OUTPUT_ZERO_POINT = 7
};

static size_t weights_port(integer_layer form)
{
    return form == RESCALED ? 3 : 1;
}

static size_t bias_port(integer_layer form)
{
    return form == RESCALED ? 8 : NO_BIAS_PORT;
}

static size_t weight_zero_port(integer_layer form)
{
    return form == RESCALED ? 5 : 3;
}

static bool is_single(const tensor *t)
{
    return !tensor_is_present(t) || !shape_is_known(&t->shape) || tensor_count(t) == 1;
}

static bool check_single(op_ctx *ctx, const tensor *t, bool spec_allows_more)
{
    return is_single(t) ||
           fail_key(ctx, spec_allows_more && tensor_count(t) > 1 ? ERR_UNSUPPORTED : ERR_SHAPE,
                    t->path, "shape", "%s has %zu values; give 1%s", t->name, tensor_count(t),
                    spec_allows_more ? ": like onnxruntime, opserve lacks one for each row" : "");
}

static bool check_per_channel(op_ctx *ctx, const tensor *t, int64_t channels)
{
    if (is_single(t) || channels == SIZE_UNKNOWN)
        return true;
    bool ends_in_channels = t->shape.dims[t->shape.rank - 1] == channels;
    if (ends_in_channels && tensor_count(t) == (size_t)channels)
        return true;
    return fail_key(ctx, ends_in_channels && tensor_count(t) > 0 ? ERR_UNSUPPORTED : ERR_SHAPE,
                    t->path, "shape",
                    "%s has shape %s, but there are %" PRId64 " output channels; give 1 value, or "
                    "a list with one for each",
                    t->name, shape_phrase(&t->shape).text, channels);
}

/* Each scale and zero point is one value or, for the weights, one for each channel. */
static bool check_parameters(op_ctx *ctx, const op_node *node, integer_layer form, int64_t channels,
                             bool has_rows)
{
    const tensor *in = node->in;
    if (!check_single(ctx, &in[INPUT_ZERO_POINT], has_rows) ||
        !check_per_channel(ctx, &in[weight_zero_port(form)], channels))
        return false;
    return form == SUMS_ONLY || (check_single(ctx, &in[INPUT_SCALE], has_rows) &&
                                 check_per_channel(ctx, &in[WEIGHT_SCALE], channels) &&
                                 check_single(ctx, &in[OUTPUT_SCALE], has_rows) &&
                                 check_single(ctx, &in[OUTPUT_ZERO_POINT], has_rows));
}

static int32_t zero_point_at(const tensor *t, size_t channel)
{
    return tensor_is_present(t) ? (int32_t)tensor_integer(t, tensor_count(t) > 1 ? channel : 0) : 0;
}

static float scale_at(const tensor *t, size_t channel)
{
    return (float)tensor_real(t, tensor_count(t) > 1 ? channel : 0);
}

static bool add_rescaling(op_ctx *ctx, const op_node *node, size_t channels, integer_recipe *recipe)
{
    const tensor *in = node->in;
    const op_arithmetic *a = &node->arithmetic;
    rescaler *rescalers = ctx_alloc(ctx, channels, sizeof *rescalers);
    for (size_t i = 0; rescalers && i < channels; i++) {
        float x = scale_at(&in[INPUT_SCALE], 0), w = scale_at(&in[WEIGHT_SCALE], i);
        float y = scale_at(&in[OUTPUT_SCALE], 0);
        double ratio = scale_ratio(a, RATIO_FLOAT, x, w, y);
        if (!isfinite(ratio))
            return fail_data(ctx, &in[OUTPUT_SCALE],
                             "the scales give the ratio %g * %g / %g, which is no finite FP32 "
                             "number; give finite scales, and %s other than 0",
                             x, w, y, in[OUTPUT_SCALE].name);
        rescalers[i] = rescaler_for(a, ROUND_FP32_HALF_EVEN, ratio);
    }
    dtype type = node->out[0].dtype;
    recipe->rescalers = rescalers;
    recipe->range =
        (code_range){zero_point_at(&in[OUTPUT_ZERO_POINT], 0), (int32_t)dtype_min(type),
                     (int32_t)dtype_max(type), type, (a->faults & FAULT_NO_SATURATION) != 0};
    return rescalers != NULL;
}

static bool plan_layer(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form,
                       const contraction *c)
{
    size_t channels = contraction_channels(node, c);
    int32_t *zero_points = ctx_alloc(ctx, channels, sizeof *zero_points);
    if (!zero_points)
        return false;
    for (size_t i = 0; i < channels; i++)
        zero_points[i] = zero_point_at(&node->in[weight_zero_port(form)], i);
    integer_recipe recipe = {zero_point_at(&node->in[INPUT_ZERO_POINT], 0), zero_points};
    return (form == SUMS_ONLY || add_rescaling(ctx, node, channels, &recipe)) &&
           integer_contraction_plan(ctx, node, plan, c, &recipe);
}

/* Moves the quantization of `t` into the inputs that carry it. `scale` may be NULL. */
static void spell_out(op_draft *draft, tensor *t, tensor *scale, tensor *zero_point)
{
    quantization q = t->quant;
    t->quant = (quantization){0};
    draft_list(draft, zero_point, q.zero_points, q.count);
    zero_point->shape.rank = q.count > 1;
    if (!scale)
        return;
    scale->shape = zero_point->shape;
    if (tensor_allocate(draft->ctx, scale))
        for (size_t i = 0; i < q.count; i++)
            element_set_real(scale->dtype, scale->data, i, q.scales[i]);
}

static void draft_layer(op_draft *draft, integer_layer form, layer_draft layer)
{
    tensor *in = draft->in, unused = {.dtype = DT_I8};
    bool is_rescaled = form == RESCALED;
    /* The combinations that onnxruntime has are drawn most. */
    if (layer.input->dtype == DT_I8 && !rng_one_in(draft->rng, 8))
        layer.weights->dtype = DT_I8;
    if (tensor_is_present(&in[weight_zero_port(form)]))
        in[weight_zero_port(form)].dtype = layer.weights->dtype;
    if (is_rescaled && !rng_one_in(draft->rng, 16))
        layer.output->dtype = in[OUTPUT_ZERO_POINT].dtype = layer.input->dtype;
    if (!is_rescaled)
        layer.output = &unused;
    if (!is_rescaled && !rng_one_in(draft->rng, 4))
        layer.channel_axis = -1;
    layer.is_symmetric = rng_one_in(draft->rng, 2);
    draft_layer_values(draft, &layer);
    spell_out(draft, layer.input, is_rescaled ? &in[INPUT_SCALE] : NULL, &in[INPUT_ZERO_POINT]);
    spell_out(draft, layer.weights, is_rescaled ? &in[WEIGHT_SCALE] : NULL,
              &in[weight_zero_port(form)]);
    if (is_rescaled)
        spell_out(draft, layer.output, &in[OUTPUT_SCALE], &in[OUTPUT_ZERO_POINT]);
    if (layer.bias)
        layer.bias->quant = (quantization){0};
}

bool infer_integer_conv(op_ctx *ctx, op_node *node, integer_layer form)
{
    convolution conv;
    return onnx_convolution(ctx, node, weights_port(form), bias_port(form), &conv) &&
           check_parameters(ctx, node, form, conv.output_channels, false) &&
           convolution_infer(ctx, node, &conv);
}

bool prepare_integer_conv(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form)
{
    convolution conv;
    if (!onnx_convolution(ctx, node, weights_port(form), bias_port(form), &conv))
        return false;
    contraction c = convolution_contraction(node, &conv);
    return plan_layer(ctx, node, plan, form, &c);
}

void propose_integer_conv(op_draft *draft, integer_layer form)
{
    draft_layer(draft, form,
                onnx_draft_convolution(draft, weights_port(form), bias_port(form), false));
}

bool infer_integer_matmul(op_ctx *ctx, op_node *node, integer_layer form)
{
    const tensor *weights = &node->in[weights_port(form)];
    int rank = weights->shape.rank;
    return matmul_infer(ctx, node, &(matmul){0, weights_port(form)}, NULL) &&
           check_parameters(ctx, node, form, rank == 1 ? 1 : size_on(weights, rank - 1), true);
}

bool prepare_integer_matmul(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form)
{
    contraction c = matmul_contraction(node, &(matmul){0, weights_port(form)});
    return plan_layer(ctx, node, plan, form, &c);
}

void propose_integer_matmul(op_draft *draft, integer_layer form)
{
    layer_draft layer = {&draft->in[0], &draft->in[weights_port(form)], &draft->out[0]};
    layer.terms = (double)draft_matmul(draft, &(matmul){0, weights_port(form)}, 1, MAX_RANK);
    layer.channel_axis = layer.weights->shape.rank == 2 ? 1 : -1;
    draft_layer(draft, form, layer);
}
