#include "ops/graph/tflite/stateful_nodes.h"

#include <string.h>

#include "ops/dialects/tflite/shared/basic_lstm.h"
#include "ops/graph/readers.h"

/* An LSTM with the BASIC kernel is an operator of its own, which has no use for the other options.
 * It overwrites its states even if the file does not call them variables. */
static bool settle_basic_lstm(op_ctx *ctx, graph *g, graph_node *node)
{
    static const size_t states[] = {BASIC_OUTPUT_STATE, BASIC_CELL_STATE};
    bool is_basic = false;
    for (const attr_value *a = node->attrs; a < node->attrs + node->attr_count; a++)
        is_basic |= strcmp(a->name, "kernel_type") == 0 && a->integer == 1;
    if (!is_basic)
        return true;
    node->attr_count = 0;
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        const size_t index = states[i] < node->input_count ? node->inputs[states[i]] : NOWHERE;
        if (index != NOWHERE && !g->tensors[index].tensor.is_weight)
            g->tensors[index].is_variable = true;
    }
    return set_operator(ctx, node, "tflite", "BASIC_LSTM");
}

/* The file's variable is the node's output. The operator has a state of its own for that, whose
 * length becomes an attribute. */
static bool settle_circular_buffer(op_ctx *ctx, graph *g, graph_node *node)
{
    graph_tensor *out = node->output_count == 1 ? &g->tensors[node->outputs[0]] : NULL;
    if (!out || out->tensor.shape.rank != 4)
        return set_problem(ctx, node, ERR_MODEL, "it needs one output, of rank 4");
    if (!out->is_variable)
        return set_problem(ctx, node, ERR_UNSUPPORTED,
                           "its output is no variable tensor, so the kernel shifts whatever that "
                           "memory held");
    out->is_variable = false;
    attr_value *attrs = ctx_alloc(ctx, node->attr_count + 1, sizeof *attrs);
    if (!attrs)
        return false;
    size_t count = 0;
    attrs[count++] = (attr_value){"slots", VALUE_INT, .integer = out->tensor.shape.dims[1]};
    for (size_t i = 0; i < node->attr_count; i++)
        if (strcmp(node->attrs[i].name, "slots") != 0)
            attrs[count++] = node->attrs[i];
    node->attrs = attrs;
    node->attr_count = count;
    return true;
}

bool settle_stateful_node(op_ctx *ctx, graph *g, graph_node *node)
{
    if (strcmp(node->op_name, "tflite.LSTM") == 0)
        return settle_basic_lstm(ctx, g, node);
    return strcmp(node->op_name, "tflite.CIRCULAR_BUFFER") != 0 ||
           settle_circular_buffer(ctx, g, node);
}
