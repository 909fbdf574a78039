/* What several rules ask of a graph. */
#include "ops/arithmetics/onnxruntime/rewrites/rules.h"
#include "ops/dialects/onnx/shared/onnx.h"

bool is_quantize(const edited_node *node)
{
    return node_is(node, "onnx.QuantizeLinear") || node_is(node, "com.microsoft.QuantizeLinear");
}

bool is_dequantize(const edited_node *node)
{
    return node_is(node, "onnx.DequantizeLinear") ||
           node_is(node, "com.microsoft.DequantizeLinear");
}

edited_node *dequantizer_at(const graph_editor *e, const edited_node *node, size_t position)
{
    size_t t = node_input(node, position);
    return t != NOWHERE && is_dequantize(e->links[t].writer) ? e->links[t].writer : NULL;
}

bool is_quantized_anywhere(const graph_editor *e, const edited_node *node)
{
    for (const tensor_read *read = e->links[node_output(node)].reads; read; read = read->next)
        if (is_quantize(read->reader))
            return true;
    return false;
}

dtype codes_type(const graph_editor *e, const edited_node *node)
{
    return editor_tensor(e, is_quantize(node) ? node_output(node) : node_input(node, VALUES)).dtype;
}

bool is_single(const graph_editor *e, size_t t)
{
    const tensor own = editor_tensor(e, t);
    return tensor_is_present(&own) &&
           (own.shape.rank == 0 || (own.shape.rank == 1 && own.shape.dims[0] == 1));
}

bool constant_number(graph_editor *e, size_t t, double *number)
{
    const tensor value = is_single(e, t) ? editor_value(e, t) : (tensor){0};
    if (!value.data || !dtype_in(value.dtype, ON_ALL | ON_NARROW))
        return false;
    *number = tensor_real(&value, 0);
    return true;
}

size_t add_number(graph_editor *e, dtype type, double number)
{
    uint64_t element = 0;
    if (dtype_is_float(type))
        element_set_real(type, &element, 0, number);
    else
        element_set_bits(type, &element, 0, (uint64_t)(int64_t)number);
    return editor_add_constant(e, type, (shape){0}, &element);
}

size_t other_input(const edited_node *node, size_t t)
{
    return node_input(node, node_input(node, 0) == t ? 1 : 0);
}

node_recipe same_node(const edited_node *node, tensor_list inputs)
{
    const graph_node *own = &node->node;
    return (node_recipe){own->op_name, inputs, {own->attrs, own->attr_count}, own->opset};
}

size_t add_cast(graph_editor *e, edited_node *anchor, size_t source, dtype to)
{
    const attr_value type = {"to", VALUE_INT, .integer = onnx_datatype_number(to)};
    return editor_add_node(e, anchor, (node_recipe){"onnx.Cast", {&source, 1}, {&type, 1}});
}

bool replace_by_cast(graph_editor *e, edited_node *anchor, size_t t, size_t source, dtype to)
{
    const attr_value type = {"to", VALUE_INT, .integer = onnx_datatype_number(to)};
    return editor_replace(e, anchor, t, (node_recipe){"onnx.Cast", {&source, 1}, {&type, 1}});
}
