/* Formulas that exporters write as several nodes, and that the session computes as one. */
#include <math.h>

#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

/* The session takes a constant for the one that it looks for if it is this near. */
static bool is_about(graph_editor *e, size_t t, double expected)
{
    const double atol = 1e-8, rtol = 1e-5;
    double number;
    return constant_number(e, t, &number) && fabs(number - expected) <= atol + rtol * expected;
}

/* The one reader of the node's output, if it has that operator. */
static edited_node *followed_by(const graph_editor *e, const edited_node *node, const char *op)
{
    edited_node *reader = sole_reader(e, node_output(node));
    return node_is(reader, op) ? reader : NULL;
}

/* (1 / x) * y becomes y / x, even for integers. */
void fuse_reciprocal_product(graph_editor *e, edited_node *div)
{
    const edited_node *mul = node_is(div, "onnx.Div") ? followed_by(e, div, "onnx.Mul") : NULL;
    double numerator;
    if (mul && constant_number(e, node_input(div, 0), &numerator) && numerator == 1)
        editor_replace(
            e, div, node_output(mul),
            same_node(div, TENSORS(other_input(mul, node_output(div)), node_input(div, 1))));
}

/* x * (erf(x / sqrt(2)) + 1) * 0.5, with the half applied to x or to the product. */
void fuse_gelu(graph_editor *e, edited_node *div)
{
    const double rounded_root = 1.4142099618911743; /* as some exporters write it */
    const edited_node *erf = node_is(div, "onnx.Div") ? followed_by(e, div, "onnx.Erf") : NULL;
    const edited_node *add = followed_by(e, erf, "onnx.Add"),
                      *mul = followed_by(e, add, "onnx.Mul");
    if (!mul || !is_about(e, other_input(add, node_output(erf)), 1) ||
        !(is_about(e, node_input(div, 1), M_SQRT2) ||
          is_about(e, node_input(div, 1), rounded_root)))
        return;
    const size_t x = node_input(div, 0), factor = other_input(mul, node_output(add));
    const edited_node *half =
        factor == x ? followed_by(e, mul, "onnx.Mul") : written_by(e, factor, "onnx.Mul");
    const size_t halved = factor == x ? node_output(mul) : x;
    if (half && (node_input(half, 0) == halved || node_input(half, 1) == halved) &&
        is_about(e, other_input(half, halved), 0.5) && editor_tensor(e, x).dtype == DT_F32)
        editor_replace(e, div, node_output(factor == x ? half : mul),
                       (node_recipe){"onnx.Gelu", TENSORS(x)});
}

/* Whether it is a ReduceMean that keeps its rank, over just the last axis. */
static bool averages_rows(graph_editor *e, const edited_node *node)
{
    const attr_value *axes = node_attribute(node, "axes");
    const int rank = editor_tensor(e, node_input(node, 0)).shape.rank;
    double axis;
    if (!node_is(node, "onnx.ReduceMean") || !integer_attribute(node, "keepdims", 1))
        return false;
    if (axes && axes->kind == VALUE_INTS && axes->ints.count == 1)
        axis = (double)axes->ints.values[0];
    else if (!constant_number(e, node_input(node, 1), &axis))
        return false;
    return axis == -1 || (rank > 0 && axis == rank - 1);
}

/* The x of x - mean(x), or NOWHERE. */
static size_t centred_input(graph_editor *e, size_t t)
{
    const edited_node *sub = written_by(e, t, "onnx.Sub");
    const edited_node *mean = written_by(e, node_input(sub, 1), "onnx.ReduceMean");
    return averages_rows(e, mean) && node_input(mean, 0) == node_input(sub, 0) &&
                   !e->links[t].is_exposed && !e->links[node_output(mean)].is_exposed
               ? node_input(sub, 0)
               : NOWHERE;
}

/* (x - mean) / sqrt(mean((x - mean)^2) + epsilon) * gain + offset */
void fuse_layer_normalization(graph_editor *e, edited_node *power)
{
    const edited_node *variance =
        node_is(power, "onnx.Pow") ? followed_by(e, power, "onnx.ReduceMean") : NULL;
    const edited_node *guard = followed_by(e, variance, "onnx.Add");
    const edited_node *div = followed_by(e, followed_by(e, guard, "onnx.Sqrt"), "onnx.Div");
    const edited_node *mul = followed_by(e, div, "onnx.Mul"),
                      *add = followed_by(e, mul, "onnx.Add");
    const size_t x = add ? centred_input(e, node_input(power, 0)) : NOWHERE;
    double epsilon;
    if (x == NOWHERE || centred_input(e, node_input(div, 0)) != x || !averages_rows(e, variance) ||
        !is_about(e, node_input(power, 1), 2) ||
        !constant_number(e, other_input(guard, node_output(variance)), &epsilon))
        return;
    /* Before that opset it looks only at nodes that have a kernel for their datatype. */
    enum { OPSET_WITH_THE_OPERATOR = 17 };
    if (power->node.opset < OPSET_WITH_THE_OPERATOR && editor_tensor(e, x).dtype == DT_F16)
        return;
    const size_t gain = other_input(mul, node_output(div)),
                 offset = other_input(add, node_output(mul));
    if (editor_tensor(e, gain).shape.rank == 1 && editor_tensor(e, offset).shape.rank == 1)
        editor_replace(e, power, node_output(add),
                       (node_recipe){"onnx.LayerNormalization", TENSORS(x, gain, offset),
                                     ATTRIBUTES({"epsilon", VALUE_REAL, .real = epsilon})});
}
