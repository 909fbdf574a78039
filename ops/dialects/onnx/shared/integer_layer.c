#include "ops/dialects/onnx/shared/integer_layer.h"

#include <inttypes.h>
#include <math.h>

#include "ops/families/matmul.h"

const integer_ports integer_layer_ports[2] = {
    [SUMS_ONLY] = {NO_PORT, 2, 1, NO_PORT, 3, NO_PORT, NO_PORT, NO_PORT},
    [RESCALED] = {1, 2, 3, 4, 5, 6, 7, 8},
};

const tensor *optional_input(const op_node *node, size_t port)
{
    static const tensor absent;
    return port < node->input_count ? &node->in[port] : &absent;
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

bool check_integer_parameters(op_ctx *ctx, const op_node *node, const integer_ports *ports,
                              int64_t channels, bool has_rows)
{
    return check_single(ctx, optional_input(node, ports->input_zero_point), has_rows) &&
           check_per_channel(ctx, optional_input(node, ports->weight_zero_point), channels) &&
           check_single(ctx, optional_input(node, ports->input_scale), has_rows) &&
           check_per_channel(ctx, optional_input(node, ports->weight_scale), channels) &&
           check_single(ctx, optional_input(node, ports->output_scale), has_rows) &&
           check_single(ctx, optional_input(node, ports->output_zero_point), has_rows);
}

static int32_t zero_point_at(const tensor *t, size_t channel)
{
    return tensor_is_present(t) ? (int32_t)tensor_integer(t, tensor_count(t) > 1 ? channel : 0) : 0;
}

static float scale_at(const tensor *t, size_t channel)
{
    return (float)tensor_real(t, tensor_count(t) > 1 ? channel : 0);
}

static bool add_rescaling(op_ctx *ctx, const op_node *node, const integer_ports *ports, float alpha,
                          size_t channels, integer_recipe *recipe)
{
    const tensor *in = node->in;
    const op_arithmetic *a = &node->arithmetic;
    rescaler *rescalers = ctx_alloc(ctx, channels, sizeof *rescalers);
    for (size_t i = 0; rescalers && i < channels; i++) {
        float x = alpha * scale_at(&in[ports->input_scale], 0),
              w = scale_at(&in[ports->weight_scale], i);
        float y = scale_at(&in[ports->output_scale], 0);
        double ratio = scale_ratio(a, RATIO_FLOAT, x, w, y);
        if (!isfinite(ratio))
            return fail_data(ctx, &in[ports->output_scale],
                             "the scales give the ratio %g * %g / %g, which is no finite FP32 "
                             "number; give finite scales, and %s other than 0",
                             x, w, y, in[ports->output_scale].name);
        rescalers[i] = rescaler_for(a, ROUND_FP32_HALF_EVEN, ratio);
    }
    dtype type = node->out[0].dtype;
    recipe->rescalers = rescalers;
    recipe->range =
        (code_range){zero_point_at(&in[ports->output_zero_point], 0), (int32_t)dtype_min(type),
                     (int32_t)dtype_max(type), type, arithmetic_wraps(a)};
    return rescalers != NULL;
}

bool integer_layer_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const integer_ports *ports,
                        const contraction *c, float alpha)
{
    size_t channels = contraction_channels(node, c);
    int32_t *zero_points = ctx_alloc(ctx, channels, sizeof *zero_points);
    if (!zero_points)
        return false;
    for (size_t i = 0; i < channels; i++)
        zero_points[i] = zero_point_at(optional_input(node, ports->weight_zero_point), i);
    integer_recipe recipe = {zero_point_at(optional_input(node, ports->input_zero_point), 0),
                             zero_points};
    if (ports->output_scale != NO_PORT &&
        !add_rescaling(ctx, node, ports, alpha, channels, &recipe))
        return false;
    return integer_contraction_plan(ctx, node, plan, c, &recipe);
}

/* Moves the quantization of `t` into the inputs that carry it. */
static void spell_out(op_draft *draft, tensor *t, size_t scale_port, size_t zero_port)
{
    quantization q = t->quant;
    const shape sizes = {q.count > 1, {(int64_t)q.count}};
    t->quant = (quantization){0};
    if (zero_port != NO_PORT) {
        draft_list(draft, &draft->in[zero_port], q.zero_points, q.count);
        draft->in[zero_port].shape = sizes;
    }
    if (scale_port == NO_PORT)
        return;
    tensor *scale = &draft->in[scale_port];
    scale->shape = sizes;
    if (tensor_allocate(draft->ctx, scale))
        for (size_t i = 0; i < q.count; i++)
            element_set_real(scale->dtype, scale->data, i, q.scales[i]);
}

void draft_integer_layer(op_draft *draft, const integer_ports *ports, layer_draft layer)
{
    tensor *in = draft->in, unused = {.dtype = DT_I8};
    bool is_rescaled = ports->output_scale != NO_PORT;
    /* The combinations that onnxruntime has are drawn most. */
    if (layer.input->dtype == DT_I8 && !rng_one_in(draft->rng, 8))
        layer.weights->dtype = DT_I8;
    if (tensor_is_present(&in[ports->weight_zero_point]))
        in[ports->weight_zero_point].dtype = layer.weights->dtype;
    if (is_rescaled && !rng_one_in(draft->rng, 16))
        layer.output->dtype = in[ports->output_zero_point].dtype = layer.input->dtype;
    if (!is_rescaled)
        layer.output = &unused;
    if (!is_rescaled && !rng_one_in(draft->rng, 4) && ports->weight_scale == NO_PORT)
        layer.channel_axis = -1;
    layer.is_symmetric = rng_one_in(draft->rng, 2);
    draft_layer_values(draft, &layer);
    spell_out(draft, layer.input, ports->input_scale, ports->input_zero_point);
    spell_out(draft, layer.weights, ports->weight_scale, ports->weight_zero_point);
    spell_out(draft, layer.output, ports->output_scale, ports->output_zero_point);
    if (layer.bias)
        layer.bias->quant = (quantization){0};
}

bool infer_integer_conv(op_ctx *ctx, op_node *node, integer_layer form)
{
    const integer_ports *ports = &integer_layer_ports[form];
    convolution conv;
    return onnx_convolution(ctx, node, ports->weights, ports->bias, &conv) &&
           check_integer_parameters(ctx, node, ports, conv.output_channels, false) &&
           convolution_infer(ctx, node, &conv);
}

bool prepare_integer_conv(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form)
{
    const integer_ports *ports = &integer_layer_ports[form];
    convolution conv;
    if (!onnx_convolution(ctx, node, ports->weights, ports->bias, &conv))
        return false;
    contraction c = convolution_contraction(node, &conv);
    return integer_layer_plan(ctx, node, plan, ports, &c, 1);
}

void propose_integer_conv(op_draft *draft, integer_layer form)
{
    const integer_ports *ports = &integer_layer_ports[form];
    draft_integer_layer(draft, ports,
                        onnx_draft_convolution(draft, ports->weights, ports->bias, false));
}

bool infer_integer_matmul(op_ctx *ctx, op_node *node, integer_layer form)
{
    const integer_ports *ports = &integer_layer_ports[form];
    const tensor *weights = &node->in[ports->weights];
    int rank = weights->shape.rank;
    return matmul_infer(ctx, node, &(matmul){0, ports->weights}, NULL) &&
           check_integer_parameters(ctx, node, ports, rank == 1 ? 1 : size_on(weights, rank - 1),
                                    true);
}

bool prepare_integer_matmul(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form)
{
    const integer_ports *ports = &integer_layer_ports[form];
    contraction c = matmul_contraction(node, &(matmul){0, ports->weights});
    return integer_layer_plan(ctx, node, plan, ports, &c, 1);
}

void propose_integer_matmul(op_draft *draft, integer_layer form)
{
    const integer_ports *ports = &integer_layer_ports[form];
    layer_draft layer = {&draft->in[0], &draft->in[ports->weights], &draft->out[0]};
    layer.terms = (double)draft_matmul(draft, &(matmul){0, ports->weights}, 1, MAX_RANK);
    layer.channel_axis = layer.weights->shape.rank == 2 ? 1 : -1;
    draft_integer_layer(draft, ports, layer);
}
