/* Nodes that join a neighbouring convolution or matrix product, and are then rounded otherwise. */
#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

static size_t add_binary(graph_editor *e, edited_node *anchor, const char *op, size_t a, size_t b)
{
    return editor_add_node(e, anchor, (node_recipe){op, TENSORS(a, b)});
}

/* The same values along the first of `rank` axes. */
static size_t along_first_axis(graph_editor *e, edited_node *anchor, size_t t, int rank)
{
    const int64_t sizes[MAX_RANK] = {-1, 1, 1, 1, 1, 1, 1, 1};
    return add_binary(e, anchor, "onnx.Reshape", t,
                      editor_add_constant(e, DT_I64, (shape){1, {rank}}, sizes));
}

/* Whether it is a constant that has one value for each channel of [batch, channels, spatial...]. */
static bool is_by_channel(const graph_editor *e, size_t t, const shape *weights)
{
    const shape own = editor_tensor(e, t).shape;
    return editor_is_constant(e, t) && own.rank >= weights->rank - 1 && own.rank <= weights->rank &&
           size_from_end(&own, weights->rank - 2) == weights->dims[0] &&
           shape_count(&own) == (size_t)weights->dims[0];
}

typedef struct {
    size_t weights, bias;
} parameters;

static bool fold_normalization(graph_editor *e, edited_node *norm, int rank, parameters *p)
{
    enum { GAIN = 1, OFFSET, MEAN, VARIANCE };
    for (size_t i = GAIN; i <= VARIANCE; i++)
        if (!editor_is_constant(e, node_input(norm, i)))
            return false;
    if (norm->node.output_count > 1 || integer_attribute(norm, "training_mode", 0))
        return false;
    const size_t epsilon =
        add_number(e, editor_tensor(e, p->weights).dtype, real_attribute(norm, "epsilon", 1e-5f));
    const size_t variance = add_binary(e, norm, "onnx.Add", node_input(norm, VARIANCE), epsilon);
    const size_t deviation =
        editor_add_node(e, norm, (node_recipe){"onnx.Sqrt", TENSORS(variance)});
    const size_t gain = add_binary(e, norm, "onnx.Div", node_input(norm, GAIN), deviation);
    const size_t mean = node_input(norm, MEAN);
    const size_t centred = p->bias == NOWHERE
                               ? editor_add_node(e, norm, (node_recipe){"onnx.Neg", TENSORS(mean)})
                               : add_binary(e, norm, "onnx.Sub", p->bias, mean);
    p->weights = add_binary(e, norm, "onnx.Mul", p->weights, along_first_axis(e, norm, gain, rank));
    p->bias = add_binary(e, norm, "onnx.Add", add_binary(e, norm, "onnx.Mul", centred, gain),
                         node_input(norm, OFFSET));
    return true;
}

static bool fold_operand(graph_editor *e, edited_node *node, const shape *weights, parameters *p)
{
    const size_t operand = node_input(node, 1);
    const bool multiplies = node_is(node, "onnx.Mul");
    const bool is_one_factor =
        multiplies && editor_is_constant(e, operand) && editor_tensor(e, operand).shape.rank == 0;
    if (!(multiplies || node_is(node, "onnx.Add")) ||
        !(is_one_factor || is_by_channel(e, operand, weights)))
        return false;
    const size_t list = along_first_axis(e, node, operand, 1);
    if (multiplies)
        p->weights = add_binary(e, node, "onnx.Mul", p->weights,
                                along_first_axis(e, node, operand, weights->rank));
    if (p->bias != NOWHERE)
        p->bias = add_binary(e, node, node->node.op_name, p->bias, list);
    else if (!multiplies)
        p->bias = list;
    return true;
}

/* A BatchNormalization, Mul or Add after a Conv goes into its constant weights and bias. */
void fold_into_convolution(graph_editor *e, edited_node *conv)
{
    edited_node *next = node_is(conv, "onnx.Conv") ? sole_reader(e, node_output(conv)) : NULL;
    parameters p = {node_input(conv, WEIGHTS), node_input(conv, BIAS)};
    const tensor weights = editor_tensor(e, p.weights);
    if (!next || node_input(next, 0) != node_output(conv) || !editor_is_constant(e, p.weights) ||
        weights.shape.rank < 3 || !shape_is_known(&weights.shape) ||
        (p.bias != NOWHERE && !editor_is_constant(e, p.bias)))
        return;
    if (node_is(next, "onnx.BatchNormalization")
            ? fold_normalization(e, next, weights.shape.rank, &p)
            : fold_operand(e, next, &weights.shape, &p))
        editor_replace(e, conv, node_output(next),
                       same_node(conv, TENSORS(node_input(conv, INPUT), p.weights, p.bias)));
}

static size_t add_sizes(graph_editor *e, const shape *s)
{
    return editor_add_constant(e, DT_I64, (shape){1, {s->rank}}, s->dims);
}

/* MatMul and Add become Gemm, whose sums start from the bias. With more than two axes, the file
 * must state all sizes. */
void fuse_product_and_bias(graph_editor *e, edited_node *product)
{
    edited_node *add =
        node_is(product, "onnx.MatMul") ? sole_reader(e, node_output(product)) : NULL;
    if (!node_is(add, "onnx.Add"))
        return;
    const size_t weights = node_input(product, WEIGHTS),
                 bias = other_input(add, node_output(product));
    const tensor input = editor_tensor(e, node_input(product, INPUT));
    const shape matrix = editor_tensor(e, weights).shape, biases = editor_tensor(e, bias).shape;
    const bool is_matrix = input.shape.rank == 2;
    const bool is_row = biases.rank == 1 || (is_matrix && biases.rank == 2 && biases.dims[0] == 1);
    if (!dtype_in(input.dtype, ON_F32 | ON_F16) || matrix.rank != 2 || !shape_is_known(&matrix) ||
        !is_row || size_from_end(&biases, 0) != matrix.dims[1])
        return;
    if (is_matrix) {
        editor_replace(
            e, product, node_output(add),
            (node_recipe){"onnx.Gemm", TENSORS(node_input(product, INPUT), weights, bias)});
        return;
    }
    if (input.shape.rank < 1 || !shape_is_known(&input.shape) || tensor_count(&input) == 0)
        return;
    shape whole = input.shape;
    whole.dims[whole.rank - 1] = matrix.dims[1];
    const size_t rows = add_binary(e, add, "onnx.Reshape", node_input(product, INPUT),
                                   add_sizes(e, &(shape){2, {-1, matrix.dims[0]}}));
    const size_t sums =
        editor_add_node(e, add, (node_recipe){"onnx.Gemm", TENSORS(rows, weights, bias)});
    editor_replace(e, product, node_output(add),
                   (node_recipe){"onnx.Reshape", TENSORS(sums, add_sizes(e, &whole))});
}

/* The node of that operator which writes either input of `node`, and only for it. */
static edited_node *own_source(const graph_editor *e, const edited_node *node, const char *op)
{
    for (size_t i = 0; i < 2; i++)
        if (written_by(e, node_input(node, i), op) && sole_reader(e, node_input(node, i)))
            return written_by(e, node_input(node, i), op);
    return NULL;
}

/* What the dynamic quantizer writes for a matrix product becomes one kernel, with the bias too. */
void fuse_scaled_integer_product(graph_editor *e, edited_node *mul)
{
    const edited_node *cast = node_is(mul, "onnx.Mul") ? own_source(e, mul, "onnx.Cast") : NULL;
    const edited_node *product = own_source(e, cast, "onnx.MatMulInteger");
    const edited_node *scales = own_source(e, mul, "onnx.Mul");
    if (!product || !scales || editor_tensor(e, node_output(mul)).dtype != DT_F32)
        return;
    edited_node *add = sole_reader(e, node_output(mul));
    const size_t addend = node_is(add, "onnx.Add") ? other_input(add, node_output(mul)) : NOWHERE;
    const shape biases = editor_tensor(e, addend).shape;
    const bool has_bias = editor_is_constant(e, addend) && biases.rank == 1 && biases.dims[0] > 1;
    editor_replace(
        e, mul, node_output(has_bias ? add : mul),
        (node_recipe){"com.microsoft.MatMulIntegerToFloat",
                      TENSORS(node_input(product, 0), node_input(product, 1), node_input(scales, 0),
                              node_input(scales, 1), node_input(product, 2), node_input(product, 3),
                              has_bias ? addend : NOWHERE)});
}

/* If the node multiplies or divides by one constant: multiplies `factor` by that, and gives the
 * other input. Otherwise NOWHERE. */
static size_t take_factor(graph_editor *e, const edited_node *node, float *factor)
{
    const bool divides = node_is(node, "onnx.Div");
    for (size_t i = divides; (divides || node_is(node, "onnx.Mul")) && i < 2; i++) {
        double number;
        if (constant_number(e, node_input(node, i), &number)) {
            *factor *= divides ? 1 / (float)number : (float)number;
            return node_input(node, 1 - i);
        }
    }
    return NOWHERE;
}

/* Constant factors before and after a MatMul become one, by which it multiplies its sums. */
void fuse_scaled_product(graph_editor *e, edited_node *product)
{
    size_t result = node_output(product);
    if (!node_is(product, "onnx.MatMul") || editor_tensor(e, result).dtype != DT_F32)
        return;
    float alpha = 1;
    size_t inputs[2];
    bool has_factor = false;
    for (size_t i = 0; i < 2; i++) {
        const size_t own = node_input(product, i);
        const size_t unscaled =
            editor_is_constant(e, own) ? NOWHERE : take_factor(e, e->links[own].writer, &alpha);
        inputs[i] = unscaled == NOWHERE ? own : unscaled;
        has_factor |= unscaled != NOWHERE;
    }
    const edited_node *next = sole_reader(e, result);
    if (take_factor(e, next, &alpha) != NOWHERE) {
        result = node_output(next);
        has_factor = true;
    }
    if (has_factor)
        editor_replace(e, product, result,
                       (node_recipe){"com.microsoft.FusedMatMul",
                                     {inputs, 2},
                                     ATTRIBUTES({"alpha", VALUE_REAL, .real = alpha})});
}
