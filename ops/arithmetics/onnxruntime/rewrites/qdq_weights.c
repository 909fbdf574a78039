/* Weights and biases that the session quantizes or repacks itself. */
#include <math.h>

#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

static bool is_float_constant(const graph_editor *e, size_t t)
{
    return editor_is_constant(e, t) && editor_tensor(e, t).dtype == DT_F32;
}

/* Even if the tensors on the way are outputs of the model, unlike for other rules. */
static bool leads_to_quantizer(const graph_editor *e, const edited_node *node)
{
    do {
        const tensor_links *result = &e->links[node_output(node)];
        node = result->read_count == 1 ? result->reads->reader : NULL;
    } while (node_is(node, "onnx.Relu") || node_is(node, "onnx.Clip"));
    return is_quantize(node);
}

/* Whether the weights have one scale, or one for each of so many output channels. */
static bool has_scales_by_output(const graph_editor *e, const edited_node *layer,
                                 const edited_node *weights, int64_t channels)
{
    const tensor scales = editor_tensor(e, node_input(weights, SCALE));
    const int rank = editor_tensor(e, node_input(weights, VALUES)).shape.rank;
    const int64_t axis = integer_attribute(weights, "axis", 1);
    const bool has_outputs_first =
        node_is(layer, "onnx.Conv") ||
        (node_is(layer, "onnx.Gemm") && integer_attribute(layer, "transB", 0));
    return is_single(e, node_input(weights, SCALE)) ||
           (scales.shape.rank == 1 && scales.shape.dims[0] == channels &&
            (axis < 0 ? axis + rank : axis) == (has_outputs_first ? 0 : 1));
}

/* To INT8, with the scale and zero point that DynamicQuantizeLinear would choose. */
static void quantize_weights(graph_editor *e, edited_node *layer)
{
    const tensor weights = editor_value(e, node_input(layer, WEIGHTS));
    float low = 0, high = 0;
    for (size_t i = 0; weights.data && i < tensor_count(&weights); i++) {
        low = fminf(low, ((const float *)weights.data)[i]);
        high = fmaxf(high, ((const float *)weights.data)[i]);
    }
    const float step = high == low ? 1 : (high - low) / UINT8_MAX;
    const size_t scale = add_number(e, DT_F32, step);
    const size_t zero_point =
        add_number(e, DT_I8, rintf(fmaxf(INT8_MIN, fminf(INT8_MAX, INT8_MIN - low / step))));
    const size_t codes =
        editor_add_node(e, layer,
                        (node_recipe){"onnx.QuantizeLinear",
                                      TENSORS(node_input(layer, WEIGHTS), scale, zero_point)});
    editor_set_input(
        e, layer, WEIGHTS,
        editor_add_node(e, layer,
                        (node_recipe){"onnx.DequantizeLinear", TENSORS(codes, scale, zero_point)}));
}

static void quantize_bias(graph_editor *e, edited_node *layer)
{
    const size_t input_scale = node_input(dequantizer_at(e, layer, INPUT), SCALE);
    const size_t weight_scales = node_input(dequantizer_at(e, layer, WEIGHTS), SCALE);
    const size_t scales =
        editor_add_node(e, layer, (node_recipe){"onnx.Mul", TENSORS(input_scale, weight_scales)});
    const size_t steps = editor_add_node(
        e, layer, (node_recipe){"onnx.Div", TENSORS(node_input(layer, BIAS), scales)});
    const size_t whole = editor_add_node(e, layer, (node_recipe){"onnx.Round", TENSORS(steps)});
    const size_t codes = add_cast(e, layer, whole, DT_I32);
    editor_set_input(e, layer, BIAS,
                     editor_add_node(e, layer,
                                     (node_recipe){"onnx.DequantizeLinear", TENSORS(codes, scales),
                                                   ATTRIBUTES({"axis", VALUE_INT, .integer = 0})}));
}

/* A layer between a dequantizer and a quantizer loses its float parameters, fused or not. */
void quantize_float_parameters(graph_editor *e, edited_node *layer)
{
    if (!(node_is(layer, "onnx.Conv") || node_is(layer, "onnx.ConvTranspose") ||
          node_is(layer, "onnx.Gemm")) ||
        !is_single(e, node_input(dequantizer_at(e, layer, INPUT), SCALE)) ||
        !leads_to_quantizer(e, layer))
        return;
    const edited_node *weights = dequantizer_at(e, layer, WEIGHTS);
    const size_t bias = node_input(layer, BIAS);
    const shape biases = editor_tensor(e, bias).shape;
    if (bias != NOWHERE && !(is_float_constant(e, bias) && biases.rank == 1))
        return;
    if (weights ? !has_scales_by_output(e, layer, weights, biases.dims[0])
                : !is_float_constant(e, node_input(layer, WEIGHTS)))
        return;
    if (!weights)
        quantize_weights(e, layer);
    if (bias != NOWHERE)
        quantize_bias(e, layer);
}

/* Dequantized weights [depth, columns], as MatMulNBits has them: column by column, in blocks. */
typedef struct {
    tensor codes, scales, zero_points; /* the last may be left out */
    size_t depth, columns, bits, block_size, blocks;
    bool is_blocked; /* in the file too */
} weight_blocks;

static bool describe_blocks(graph_editor *e, const edited_node *dequantize, weight_blocks *w)
{
    enum { SMALLEST_BLOCK = 16, LARGEST_BLOCK = 256, CHOSEN_BLOCK = 32 };
    const int64_t block_size = integer_attribute(dequantize, "block_size", 0);
    const int64_t axis = integer_attribute(dequantize, "axis", 1);
    const dtype type = codes_type(e, dequantize);
    *w = (weight_blocks){.is_blocked = block_size > 0};
    w->bits = dtype_in(type, ON_I8 | ON_U8)    ? 8
              : type == DT_I4 || type == DT_U4 ? 4
              : type == DT_I2 || type == DT_U2 ? 2
                                               : 0;
    w->block_size = w->is_blocked ? (size_t)block_size : CHOSEN_BLOCK;
    if (w->bits == 0 || w->block_size < SMALLEST_BLOCK || w->block_size > LARGEST_BLOCK ||
        (w->block_size & (w->block_size - 1)) != 0)
        return false;
    w->codes = editor_value(e, node_input(dequantize, VALUES));
    w->scales = editor_value(e, node_input(dequantize, SCALE));
    w->zero_points = editor_value(e, node_input(dequantize, ZERO_POINT));
    if (!w->codes.data || !w->scales.data || w->codes.shape.rank != 2 ||
        !dtype_in(w->scales.dtype, ON_F32 | ON_F16) ||
        (tensor_is_present(&w->zero_points) && !w->zero_points.data))
        return false;
    w->depth = (size_t)w->codes.shape.dims[0];
    w->columns = (size_t)w->codes.shape.dims[1];
    w->blocks = (w->depth + w->block_size - 1) / w->block_size;
    if (w->is_blocked || w->scales.shape.rank == 0)
        return tensor_count(&w->codes) > 0 && (!w->is_blocked || axis == 0);
    return axis == 1 && tensor_count(&w->codes) > 0 && tensor_count(&w->scales) == w->columns;
}

static void put_code(uint8_t *bytes, size_t index, size_t bits, int64_t code)
{
    bytes[index * bits / 8] |= (uint8_t)(code << (index * bits % 8));
}

/* Adds MatMulNBits's three constants: unsigned codes, scales and zero points. */
static bool add_blocks(graph_editor *e, const weight_blocks *w, size_t made[3])
{
    const size_t block_bytes = w->block_size * w->bits / 8;
    const size_t zero_point_bytes = (w->blocks * w->bits + 7) / 8;
    const int64_t offset = -dtype_min(w->codes.dtype);
    const int64_t columns = (int64_t)w->columns, blocks = (int64_t)w->blocks;
    uint8_t *codes = ctx_zeroed(e->ctx, w->columns * w->blocks, block_bytes);
    uint8_t *zero_points = ctx_zeroed(e->ctx, w->columns, zero_point_bytes);
    void *scales = ctx_alloc(e->ctx, w->columns * w->blocks, dtype_size(w->scales.dtype));
    if (!codes || !zero_points || !scales)
        return false;
    for (size_t column = 0; column < w->columns; column++) {
        for (size_t k = 0; k < w->depth; k++)
            put_code(codes + column * w->blocks * block_bytes, k, w->bits,
                     tensor_integer(&w->codes, k * w->columns + column) + offset);
        for (size_t block = 0; block < w->blocks; block++) {
            const size_t own =
                w->is_blocked ? block * w->columns + column : column % tensor_count(&w->scales);
            element_set_real(w->scales.dtype, scales, column * w->blocks + block,
                             tensor_real(&w->scales, own));
            put_code(zero_points + column * zero_point_bytes, block, w->bits,
                     (w->zero_points.data ? tensor_integer(&w->zero_points, own) : 0) + offset);
        }
    }
    made[VALUES] =
        editor_add_constant(e, DT_U8, (shape){3, {columns, blocks, (int64_t)block_bytes}}, codes);
    made[SCALE] = editor_add_constant(e, w->scales.dtype, (shape){2, {columns, blocks}}, scales);
    made[ZERO_POINT] = editor_add_constant(
        e, DT_U8, (shape){2, {columns, (int64_t)zero_point_bytes}}, zero_points);
    return true;
}

static bool is_plain_gemm(const graph_editor *e, const edited_node *node)
{
    const size_t bias = node_input(node, BIAS);
    return node_is(node, "onnx.Gemm") && real_attribute(node, "alpha", 1) == 1 &&
           !integer_attribute(node, "transA", 0) && !integer_attribute(node, "transB", 0) &&
           (bias == NOWHERE || (real_attribute(node, "beta", 1) == 1 &&
                                editor_tensor(e, bias).shape.rank == 1 && !is_single(e, bias)));
}

/* Codes of 16 bits have no integer kernel, so the session takes them for floats. */
static bool has_float_activations(const graph_editor *e, const edited_node *node)
{
    const edited_node *input = dequantizer_at(e, node, INPUT);
    return input ? dtype_in(codes_type(e, input), ON_I16 | ON_U16)
                 : !is_quantized_anywhere(e, node);
}

/* Floats times dequantized weights become MatMulNBits, which quantizes the floats to INT8 too. */
void fuse_weight_only_product(graph_editor *e, edited_node *node)
{
    enum { INT8_ACCURACY = 4 };
    const edited_node *weights = dequantizer_at(e, node, WEIGHTS);
    if (!(node_is(node, "onnx.MatMul") || is_plain_gemm(e, node)) || !weights ||
        !has_float_activations(e, node) || e->links[node_input(weights, VALUES)].read_count != 1 ||
        e->links[node_input(weights, SCALE)].read_count != 1 ||
        !sole_reader(e, node_output(weights)))
        return;
    weight_blocks w;
    size_t made[3];
    if (node->fell_back || !describe_blocks(e, weights, &w) || !add_blocks(e, &w, made))
        return;
    editor_replace(
        e, node, node_output(node),
        (node_recipe){"com.microsoft.MatMulNBits",
                      TENSORS(node_input(node, INPUT), made[VALUES], made[SCALE], made[ZERO_POINT],
                              NOWHERE, node_input(node, BIAS)),
                      ATTRIBUTES({"K", VALUE_INT, .integer = (int64_t)w.depth},
                                 {"N", VALUE_INT, .integer = (int64_t)w.columns},
                                 {"bits", VALUE_INT, .integer = (int64_t)w.bits},
                                 {"block_size", VALUE_INT, .integer = (int64_t)w.block_size},
                                 {"accuracy_level", VALUE_INT, .integer = INT8_ACCURACY})});
}
