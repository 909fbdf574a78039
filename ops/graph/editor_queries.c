/* How a rule reads the graph that it rewrites. */
#include <string.h>

#include "ops/graph/editor.h"
#include "ops/graph/step.h"

/* Longer chains of nodes between a constant and its use do not occur in exported models. */
enum { DEEPEST_CONSTANT = 32 };

bool node_is(const edited_node *node, const char *op)
{
    return node && !node->is_refused && strcmp(node->node.op_name, op) == 0;
}

size_t node_input(const edited_node *node, size_t position)
{
    return node && position < node->node.input_count ? node->node.inputs[position] : NOWHERE;
}

size_t node_output(const edited_node *node)
{
    return node ? node->node.outputs[0] : NOWHERE;
}

const attr_value *node_attribute(const edited_node *node, const char *name)
{
    for (size_t i = 0; node && i < node->node.attr_count; i++)
        if (strcmp(node->node.attrs[i].name, name) == 0)
            return &node->node.attrs[i];
    return NULL;
}

int64_t integer_attribute(const edited_node *node, const char *name, int64_t fallback)
{
    const attr_value *value = node_attribute(node, name);
    return value && value->kind == VALUE_INT ? value->integer : fallback;
}

double real_attribute(const edited_node *node, const char *name, double fallback)
{
    const attr_value *value = node_attribute(node, name);
    return value && value->kind == VALUE_REAL ? value->real : fallback;
}

tensor editor_tensor(const graph_editor *e, size_t t)
{
    return t == NOWHERE ? (tensor){0} : e->known[t];
}

bool editor_is_constant(const graph_editor *e, size_t t)
{
    return t != NOWHERE && e->links[t].is_constant;
}

static bool compute_constant(graph_editor *e, size_t t, int depth)
{
    edited_node *writer = e->links[t].writer;
    if (e->known[t].data || !writer || writer->is_refused || depth == DEEPEST_CONSTANT)
        return e->known[t].data != NULL;
    graph_node *node = &writer->node;
    for (size_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] != NOWHERE && !compute_constant(e, node->inputs[i], depth + 1))
            return false;
    const graph alone = {.tensors = e->declared, .nodes = node};
    graph_step step = {.arithmetic = writer->arithmetic};
    op_call call;
    if (!graph_call(e->ctx, &alone, 0, e->known, &step.arithmetic, &call) ||
        !step_prepare(e->ctx, node, &call, &step) || !ctx_check_work(e->ctx, step.node.work) ||
        !node_execute(e->ctx, &step.node, &step.plan))
        return false;
    publish_outputs(node, &step.node, e->known);
    return true;
}

tensor editor_value(graph_editor *e, size_t t)
{
    bool has_value = editor_is_constant(e, t) && compute_constant(e, t, 0);
    tensor value = editor_tensor(e, t);
    value.data = has_value ? value.data : NULL;
    return value;
}

edited_node *written_by(const graph_editor *e, size_t t, const char *op)
{
    return t != NOWHERE && node_is(e->links[t].writer, op) ? e->links[t].writer : NULL;
}

edited_node *sole_reader(const graph_editor *e, size_t t)
{
    if (t == NOWHERE || e->links[t].is_exposed || e->links[t].read_count != 1)
        return NULL;
    const tensor_read *read = e->links[t].reads;
    return read->reader->is_live && node_input(read->reader, read->position) == t ? read->reader
                                                                                  : NULL;
}
