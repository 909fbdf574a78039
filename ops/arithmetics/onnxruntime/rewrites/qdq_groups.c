/* DequantizeLinear, an operator and QuantizeLinear become one integer kernel. Groups around an
 * operator that only moves values give the same codes either way, and are left as they are. */
#include <math.h>

#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

enum { BYTES = ON_I8 | ON_U8, MOST_INPUTS = 9, MOST_ATTRIBUTES = 8 };

typedef struct {
    graph_editor *e;
    edited_node *node;
    edited_node *quantize; /* NULL unless it alone reads the node's output */
    size_t *inputs;        /* of the fused node */
    size_t input_count;
    attr_value attrs[MOST_ATTRIBUTES];
    size_t attr_count;
} group;

static void take(group *g, size_t t)
{
    g->inputs[g->input_count++] = t;
}

/* The scale and the zero point of a QuantizeLinear or a DequantizeLinear. */
static void take_grid(group *g, const edited_node *node)
{
    const size_t zero_point = node_input(node, ZERO_POINT);
    take(g, node_input(node, SCALE));
    take(g, zero_point != NOWHERE ? zero_point : add_number(g->e, codes_type(g->e, node), 0));
}

static const edited_node *source(const group *g, size_t position)
{
    return dequantizer_at(g->e, g->node, position);
}

static void take_operand(group *g, size_t position)
{
    take(g, node_input(source(g, position), VALUES));
    take_grid(g, source(g, position));
}

/* Keeps those of the node's attributes that it has. The list ends with NULL. */
static void take_attributes(group *g, const char *const *names)
{
    for (; *names; names++)
        if (node_attribute(g->node, *names))
            g->attrs[g->attr_count++] = *node_attribute(g->node, *names);
}

static void become(group *g, const char *op)
{
    const node_recipe fused = {op, {g->inputs, g->input_count}, {g->attrs, g->attr_count}};
    editor_replace(g->e, g->node, node_output(g->quantize ? g->quantize : g->node), fused);
}

/* Of the codes behind that input; DT_NONE if it is not dequantized. */
static dtype operand_type(const group *g, size_t position)
{
    return source(g, position) ? codes_type(g->e, source(g, position)) : DT_NONE;
}

/* Whether the inputs from `first` on are dequantized bytes of the datatype that the group gives. */
static bool has_one_type(const group *g, size_t first, size_t end)
{
    const dtype type = g->quantize ? codes_type(g->e, g->quantize) : DT_NONE;
    for (size_t i = first; i < end; i++)
        if (operand_type(g, i) != type)
            return false;
    return dtype_in(type, BYTES);
}

/* INT8 activations need INT8 weights. */
static bool has_layer_types(const group *g, bool allows_signed)
{
    const dtype input = operand_type(g, INPUT), weights = operand_type(g, WEIGHTS);
    return (input == DT_U8 ? dtype_in(weights, BYTES)
                           : allows_signed && input == DT_I8 && weights == DT_I8) &&
           (!g->quantize || has_one_type(g, INPUT, INPUT + 1));
}

static void fuse_unary(group *g, const char *op)
{
    if (!has_one_type(g, 0, 1))
        return;
    take_operand(g, 0);
    take_grid(g, g->quantize);
    take_attributes(g, NAMES("alpha", "axis", "auto_pad", "ceil_mode", "count_include_pad",
                             "kernel_shape", "pads", "strides"));
    become(g, op);
}

static void fuse_average_pool(group *g, const char *op)
{
    const attr_value *dilations = node_attribute(g->node, "dilations");
    for (size_t i = 0; dilations && dilations->kind == VALUE_INTS && i < dilations->ints.count; i++)
        if (dilations->ints.values[i] != 1)
            return;
    fuse_unary(g, op);
}

static void fuse_softmax(group *g, const char *op)
{
    enum { OPSET_WITH_ONE_AXIS = 13 };
    const bool has_one_axis = g->node->node.opset >= OPSET_WITH_ONE_AXIS;
    g->attrs[g->attr_count++] =
        (attr_value){"opset", VALUE_INT, .integer = has_one_axis ? OPSET_WITH_ONE_AXIS : 1};
    if (!node_attribute(g->node, "axis"))
        g->attrs[g->attr_count++] =
            (attr_value){"axis", VALUE_INT, .integer = has_one_axis ? -1 : 1};
    fuse_unary(g, op);
}

static void fuse_binary(group *g, const char *op)
{
    if (!has_one_type(g, 0, 2))
        return;
    take_operand(g, 0);
    take_operand(g, 1);
    take_grid(g, g->quantize);
    become(g, op);
}

static void fuse_where(group *g, const char *op)
{
    if (!has_one_type(g, 1, 3))
        return;
    take(g, node_input(g->node, 0));
    take_operand(g, 1);
    take_operand(g, 2);
    take_grid(g, g->quantize);
    become(g, op);
}

static void fuse_concat(group *g, const char *op)
{
    const size_t count = g->node->node.input_count;
    if (!has_one_type(g, 0, count) ||
        !(g->inputs = ctx_alloc(g->e->ctx, 2 + 3 * count, sizeof(size_t))))
        return;
    take_grid(g, g->quantize);
    for (size_t i = 0; i < count; i++)
        take_operand(g, i);
    take_attributes(g, NAMES("axis"));
    become(g, op);
}

/* The kernel ignores the bias's scale, so the session checks it, though only to about 1%. */
static bool bias_joins_sum(const group *g)
{
    const float atol = 1e-6f, rtol = 1e-2f;
    const tensor weights = editor_value(g->e, node_input(source(g, WEIGHTS), SCALE));
    const tensor own = editor_value(g->e, node_input(source(g, BIAS), SCALE));
    const tensor zero_points = editor_value(g->e, node_input(source(g, BIAS), ZERO_POINT));
    double input;
    if (!constant_number(g->e, node_input(source(g, INPUT), SCALE), &input) || !weights.data ||
        !own.data || own.dtype != DT_F32 || (tensor_is_present(&zero_points) && !zero_points.data))
        return false;
    const size_t count = tensor_count(&own), theirs = tensor_count(&weights);
    bool joins = count > 0 && theirs > 0 && (count == theirs || count == 1 || theirs == 1);
    for (size_t i = 0; joins && (i < count || i < theirs); i++) {
        const float product = (float)input * (float)tensor_real(&weights, i % theirs);
        joins =
            fabsf((float)tensor_real(&own, i % count) - product) <= atol + rtol * fabsf(product);
    }
    for (size_t i = 0; joins && zero_points.data && i < tensor_count(&zero_points); i++)
        joins = tensor_real(&zero_points, i) == 0;
    return joins;
}

static bool has_bias(const group *g)
{
    return node_input(g->node, BIAS) != NOWHERE;
}

static void fuse_conv(group *g, const char *op)
{
    if (!g->quantize || !has_layer_types(g, is_on_arm(&g->node->arithmetic)) ||
        (has_bias(g) && !(operand_type(g, BIAS) == DT_I32 && bias_joins_sum(g))))
        return;
    take_operand(g, INPUT);
    take_operand(g, WEIGHTS);
    take_grid(g, g->quantize);
    take(g, node_input(source(g, BIAS), VALUES));
    take_attributes(g, NAMES("auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"));
    become(g, op);
}

static void fuse_matmul(group *g, const char *op)
{
    if (!has_layer_types(g, is_on_arm(&g->node->arithmetic)) ||
        (!g->quantize && is_quantized_anywhere(g->e, g->node)))
        return;
    take_operand(g, INPUT);
    take_operand(g, WEIGHTS);
    if (g->quantize) {
        take_grid(g, g->quantize);
        become(g, op);
        return;
    }
    /* This one takes both operands, then both scales, then both zero points. */
    const size_t *in = g->inputs;
    editor_replace(g->e, g->node, node_output(g->node),
                   (node_recipe){"com.microsoft.MatMulIntegerToFloat",
                                 TENSORS(in[0], in[3], in[1], in[4], in[2], in[5])});
}

static void fuse_gemm(group *g, const char *op)
{
    const bool is_scaled =
        real_attribute(g->node, "alpha", 1) != 1 || real_attribute(g->node, "beta", 1) != 1;
    if (!has_layer_types(g, true) || (!g->quantize && is_quantized_anywhere(g->e, g->node)) ||
        !is_single(g->e, node_input(source(g, INPUT), ZERO_POINT)) ||
        node_input(source(g, WEIGHTS), ZERO_POINT) == NOWHERE ||
        (has_bias(g) && (operand_type(g, BIAS) != DT_I32 || is_scaled)))
        return;
    take_operand(g, INPUT);
    take_operand(g, WEIGHTS);
    take(g, node_input(source(g, BIAS), VALUES));
    if (g->quantize)
        take_grid(g, g->quantize);
    take_attributes(g, NAMES("alpha", "transA", "transB"));
    become(g, op);
}

static const struct {
    const char *op, *fused;
    void (*fuse)(group *g, const char *fused);
} fusions[] = {
    {"onnx.Add", "com.microsoft.QLinearAdd", fuse_binary},
    {"onnx.AveragePool", "com.microsoft.QLinearAveragePool", fuse_average_pool},
    {"onnx.Concat", "com.microsoft.QLinearConcat", fuse_concat},
    {"onnx.Conv", "onnx.QLinearConv", fuse_conv},
    {"onnx.Gemm", "com.microsoft.QGemm", fuse_gemm},
    {"onnx.GlobalAveragePool", "com.microsoft.QLinearGlobalAveragePool", fuse_unary},
    {"onnx.LeakyRelu", "com.microsoft.QLinearLeakyRelu", fuse_unary},
    {"onnx.MatMul", "onnx.QLinearMatMul", fuse_matmul},
    {"onnx.Mul", "com.microsoft.QLinearMul", fuse_binary},
    {"onnx.Sigmoid", "com.microsoft.QLinearSigmoid", fuse_unary},
    {"onnx.Softmax", "com.microsoft.QLinearSoftmax", fuse_softmax},
    {"onnx.Where", "com.microsoft.QLinearWhere", fuse_where},
};

void fuse_qdq_group(graph_editor *e, edited_node *node)
{
    size_t inputs[MOST_INPUTS];
    edited_node *reader = sole_reader(e, node_output(node));
    const bool is_quantized =
        is_quantize(reader) && node_input(reader, VALUES) == node_output(node);
    for (size_t i = 0; i < COUNT_OF(fusions); i++)
        if (node_is(node, fusions[i].op))
            fusions[i].fuse(&(group){e, node, is_quantized ? reader : NULL, inputs},
                            fusions[i].fused);
}
