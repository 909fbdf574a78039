#include "ops/graph/write/part.h"

#include <string.h>

#include "ops/graph/write/part_formats.h"

/* Its output only names a variable or a table. */
static bool gives_handle(const graph_node *node)
{
    return strstr(node->op_name, ".VAR_HANDLE") || strcmp(node->op_name, "tflite.HASHTABLE") == 0;
}

/* It takes nothing and gives nothing, as the node that initializes the variables. */
static bool only_has_effects(const graph_node *node)
{
    return node->has_effects && node->input_count == 0 && node->outputs[0] == NOWHERE;
}

static bool is_constant(const graph *g, const bool *by_node, size_t index)
{
    const graph_tensor *t = &g->tensors[index];
    return t->producer == NOWHERE ? t->tensor.is_weight : by_node[t->producer];
}

bool *constant_nodes(op_ctx *ctx, const graph *g)
{
    bool *by_node = ctx_zeroed(ctx, g->node_count, sizeof(bool));
    for (size_t index = 0; by_node && index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        bool reads_constants =
            !node->has_effects && !node_uses_session(node) && !node_is_random(node);
        for (size_t i = 0; reads_constants && i < node->input_count; i++)
            reads_constants =
                node->inputs[i] == NOWHERE || is_constant(g, by_node, node->inputs[i]);
        by_node[index] = reads_constants || gives_handle(node);
    }
    return by_node;
}

bool *runnable_nodes(op_ctx *ctx, const graph *g)
{
    bool *by_node = ctx_alloc(ctx, g->node_count, sizeof(bool));
    for (size_t index = 0; by_node && index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        by_node[index] = !node->problem;
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
            if (*t != NOWHERE && g->tensors[*t].producer != NOWHERE)
                by_node[index] &= by_node[g->tensors[*t].producer];
    }
    return by_node;
}

bool can_be_output(const graph *g, size_t tensor_index)
{
    const graph_tensor *t = &g->tensors[tensor_index];
    return !t->is_variable && (t->producer == NOWHERE || !gives_handle(&g->nodes[t->producer]));
}

static bool start_part(op_ctx *ctx, const graph *g, model_part *part)
{
    *part =
        (model_part){g, ctx_zeroed(ctx, g->node_count, sizeof(bool)),
                     .inputs = ctx_alloc(ctx, g->tensor_count, sizeof(size_t)),
                     .outputs = ctx_alloc(ctx, g->tensor_count + g->output_count, sizeof(size_t))};
    return part->nodes && part->inputs && part->outputs;
}

bool whole_model(op_ctx *ctx, const graph *g, model_part *part)
{
    if (!start_part(ctx, g, part))
        return false;
    for (; part->node_count < g->node_count; part->node_count++)
        part->nodes[part->node_count] = true;
    for (; part->input_count < g->input_count; part->input_count++)
        part->inputs[part->input_count] = g->inputs[part->input_count];
    for (; part->output_count < g->output_count; part->output_count++)
        part->outputs[part->output_count] = g->outputs[part->output_count];
    return true;
}

static void take_nodes(const bool *chosen, const bool *constant, model_part *part)
{
    const graph *g = part->graph;
    bool uses_session = false;
    for (size_t index = g->node_count; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        part->nodes[index] |= chosen[index] || (uses_session && only_has_effects(node));
        if (!part->nodes[index])
            continue;
        part->node_count++;
        uses_session |= node_uses_session(node);
        for (size_t i = 0; i < node->input_count; i++) {
            const size_t producer =
                node->inputs[i] == NOWHERE ? NOWHERE : g->tensors[node->inputs[i]].producer;
            if (producer != NOWHERE && constant[producer])
                part->nodes[producer] = true;
        }
    }
}

/* A variable is no input: the part has it too, and starts it afresh. */
static bool comes_from_outside(const model_part *part, size_t index)
{
    const graph_tensor *t = &part->graph->tensors[index];
    return t->input_position != NOWHERE ||
           (t->producer != NOWHERE && !part->nodes[t->producer] && !t->is_variable);
}

/* Lists the inputs, and marks by tensor who reads it. */
static void follow_reads(model_part *part, bool *read_inside, bool *read_outside)
{
    const graph *g = part->graph;
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++) {
            if (*t == NOWHERE)
                continue;
            if (part->nodes[index] && !read_inside[*t] && comes_from_outside(part, *t))
                part->inputs[part->input_count++] = *t;
            (part->nodes[index] ? read_inside : read_outside)[*t] = true;
        }
    }
    for (size_t i = 0; i < g->output_count; i++)
        read_outside[g->outputs[i]] = true;
}

/* A node of which nothing at all is read gives its first output. */
static void add_outputs_of(const graph_node *node, const bool *read_inside,
                           const bool *read_outside, model_part *part)
{
    bool is_read = false;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++) {
        if (*t == NOWHERE || !can_be_output(part->graph, *t))
            continue;
        is_read |= read_inside[*t] || read_outside[*t];
        if (read_outside[*t])
            part->outputs[part->output_count++] = *t;
    }
    if (!is_read && node->outputs[0] != NOWHERE && can_be_output(part->graph, node->outputs[0]))
        part->outputs[part->output_count++] = node->outputs[0];
}

bool part_of_nodes(op_ctx *ctx, const graph *g, const bool *chosen, model_part *part)
{
    const bool *constant = constant_nodes(ctx, g);
    bool *read_inside = ctx_zeroed(ctx, g->tensor_count, sizeof(bool));
    bool *read_outside = ctx_zeroed(ctx, g->tensor_count, sizeof(bool));
    if (!constant || !read_inside || !read_outside || !start_part(ctx, g, part))
        return false;
    take_nodes(chosen, constant, part);
    if (part_has_all_nodes(part))
        return whole_model(ctx, g, part);
    follow_reads(part, read_inside, read_outside);
    /* Whoever else needs a constant that the part uses can make it too. */
    for (size_t index = 0; index < g->node_count; index++) {
        const size_t first = g->nodes[index].outputs[0];
        if (chosen[index] && !(constant[index] && first != NOWHERE && read_inside[first]))
            add_outputs_of(&g->nodes[index], read_inside, read_outside, part);
    }
    return true;
}

bool part_of_range(op_ctx *ctx, const graph *g, size_t first, size_t last, model_part *part)
{
    bool *chosen = ctx_zeroed(ctx, g->node_count, sizeof(bool));
    for (size_t index = first; chosen && index <= last; index++)
        chosen[index] = true;
    return chosen && part_of_nodes(ctx, g, chosen, part);
}

bool expose_tensors(op_ctx *ctx, const bool *skipped, model_part *part)
{
    const graph *g = part->graph;
    const bool *is_output = tensor_mask(ctx, g, part->outputs, part->output_count);
    for (size_t index = 0; is_output && index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        if (!part->nodes[index] || (skipped && skipped[index]))
            continue;
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            if (*t != NOWHERE && !is_output[*t] && can_be_output(g, *t))
                part->outputs[part->output_count++] = *t;
    }
    return is_output != NULL;
}

bool part_is_unchanged(const model_part *part)
{
    const graph *g = part->graph;
    return part_has_all_nodes(part) && part->output_count == g->output_count &&
           memcmp(part->outputs, g->outputs, g->output_count * sizeof(size_t)) == 0;
}

static tensor *tensors_at(op_ctx *ctx, const graph *g, const tensor *values, const size_t *indexes,
                          size_t count)
{
    tensor *list = ctx_alloc(ctx, count, sizeof *list);
    for (size_t i = 0; list && i < count; i++) {
        const bool has_value = values && values[indexes[i]].data;
        list[i] = has_value ? values[indexes[i]] : g->tensors[indexes[i]].tensor;
        list[i].name = graph_tensor_name(g, indexes[i]);
    }
    return list;
}

bool write_part(op_ctx *ctx, byte_span file, const model_part *part, const tensor *values,
                written_model *model)
{
    const graph *g = part->graph;
    *model = (written_model){
        g->format,
        .inputs = tensors_at(ctx, g, values, part->inputs, part->input_count),
        .outputs = tensors_at(ctx, g, values, part->outputs, part->output_count),
        .input_count = part->input_count,
        .output_count = part->output_count,
    };
    if (!model->inputs || !model->outputs)
        return false;
    if (part->output_count == 0)
        return fail(ctx, ERR_UNSUPPORTED, "/nodes",
                    "those nodes write nothing that a model could give out; take more of them");
    return (strcmp(g->format, "onnx") == 0 ? write_onnx_part : write_tflite_part)(ctx, file, part,
                                                                                  model);
}
