#include "ops/verify/unrolled_graph.h"

#include <string.h>

#include "ops/graph/readers.h"

void *alloc_from(op_ctx *ctx, arena *memory, size_t count, size_t size)
{
    arena *own = ctx->arena;
    ctx->arena = memory;
    void *bytes = ctx_zeroed(ctx, count, size);
    ctx->arena = own;
    /* Callers ask the context whether to go on without a node that failed. */
    if (!bytes)
        own->failure = memory->failure;
    return bytes;
}

void *copy_into(op_ctx *ctx, arena *memory, const void *bytes, size_t size)
{
    void *copy = alloc_from(ctx, memory, size, 1);
    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

static void *enlarged(graph_writer *w, const void *items, size_t count, size_t room, size_t size)
{
    void *larger = alloc_from(w->ctx, w->passing, room, size);
    return larger && count > 0 ? memcpy(larger, items, count * size) : larger;
}

static bool make_room_for_tensor(graph_writer *w)
{
    const size_t count = w->tensor_count;
    if (count < w->tensor_room)
        return true;
    if (count >= UINT32_MAX / 2)
        return fail(w->ctx, ERR_TOO_LARGE, "/model", "the run has too many tensors to unroll");
    const size_t room = 2 * count + 1;
    graph_tensor *tensors = enlarged(w, w->tensors, count, room, sizeof *tensors);
    size_t *sources = enlarged(w, w->source_tensors, count, room, sizeof *sources);
    if (!tensors || !sources)
        return false;
    w->tensors = tensors;
    w->source_tensors = sources;
    w->tensor_room = room;
    return true;
}

static bool make_room_for_node(graph_writer *w)
{
    const size_t count = w->node_count;
    if (count < w->node_room)
        return true;
    const size_t room = 2 * count + 1;
    graph_node *nodes = enlarged(w, w->nodes, count, room, sizeof *nodes);
    node_moment *moments = enlarged(w, w->moments, count, room, sizeof *moments);
    op_arithmetic *arithmetics = enlarged(w, w->arithmetics, count, room, sizeof *arithmetics);
    if (!nodes || !moments || !arithmetics)
        return false;
    w->nodes = nodes;
    w->moments = moments;
    w->arithmetics = arithmetics;
    w->node_room = room;
    return true;
}

bool write_tensor(graph_writer *w, const graph_tensor *declared, size_t number, tensor *value)
{
    if (!make_room_for_tensor(w))
        return false;
    graph_tensor *t = &w->tensors[w->tensor_count];
    *t = *declared;
    t->producer = t->input_position = NOWHERE;
    if (value->data) {
        t->tensor.dtype = value->dtype;
        t->tensor.held = value->held;
        t->tensor.shape = value->shape;
    }
    w->source_tensors[w->tensor_count++] = number;
    value->origin = (uint32_t)w->tensor_count;
    return true;
}

bool write_constant(graph_writer *w, tensor *value)
{
    if (value->origin > 0)
        return true;
    graph_tensor constant = {{.name = "(constant)", .path = "/model", .is_weight = true}};
    constant.tensor.data = copy_into(w->ctx, w->lasting, value->data, tensor_bytes(value));
    return constant.tensor.data && write_tensor(w, &constant, NOWHERE, value);
}

static bool append_node(graph_writer *w, const graph_node *node, node_moment moment,
                        const op_arithmetic *arithmetic)
{
    if (!make_room_for_node(w))
        return false;
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i] != NOWHERE)
            w->tensors[node->outputs[i]].producer = w->node_count;
    w->nodes[w->node_count] = *node;
    w->moments[w->node_count] = moment;
    w->arithmetics[w->node_count++] = *arithmetic;
    return true;
}

/* As in any graph, an empty list has a first entry all the same. */
static size_t *origins_of(graph_writer *w, const size_t *indexes, size_t count,
                          const tensor *values)
{
    size_t *origins = alloc_from(w->ctx, w->lasting, count + 1, sizeof *origins);
    for (size_t i = 0; origins && i <= count; i++)
        origins[i] =
            i == count || indexes[i] == NOWHERE ? NOWHERE : index_of_value(&values[indexes[i]]);
    return origins;
}

bool write_node(graph_writer *w, const graph_node *node, node_moment moment,
                const op_arithmetic *arithmetic, const tensor *values)
{
    graph_node copy = *node;
    copy.inputs = origins_of(w, node->inputs, node->input_count, values);
    copy.outputs = origins_of(w, node->outputs, node->output_count, values);
    copy.subgraph_count = 0;
    copy.has_effects = false;
    return copy.inputs && copy.outputs && append_node(w, &copy, moment, arithmetic);
}

bool write_link(graph_writer *w, const graph_node *caller, node_moment moment, const char *op,
                const op_call *call, const tensor *output)
{
    op_ctx *ctx = w->ctx;
    const size_t written = index_of_value(output);
    graph_node link = {
        .op_name = caller->op_name,
        .op = registry_lookup(op),
        .attrs = copy_into(ctx, w->lasting, call->attrs, call->attr_count * sizeof *call->attrs),
        .attr_count = call->attr_count,
        .inputs = alloc_from(ctx, w->lasting, call->input_count, sizeof(size_t)),
        .outputs = copy_into(ctx, w->lasting, &written, sizeof written),
        .input_count = call->input_count,
        .output_count = 1,
    };
    if (!link.attrs || !link.inputs || !link.outputs)
        return false;
    for (size_t i = 0; i < call->input_count; i++) {
        tensor in = call->inputs[i];
        if (!write_constant(w, &in))
            return false;
        link.inputs[i] = index_of_value(&in);
    }
    return append_node(w, &link, moment, &call->arithmetic);
}

/* One step's after another's. */
static size_t *of_every_step(op_ctx *ctx, const turn_list *steps, const size_t *indexes,
                             size_t count)
{
    size_t *all = ctx_alloc(ctx, steps->count, count * sizeof *all);
    for (size_t i = 0; all && i < steps->count * count; i++)
        all[i] = steps->turns[i / count].tensors[indexes[i % count]];
    return all;
}

bool finish_graph(graph_writer *w, const graph *source, unrolled_run *run)
{
    op_ctx *ctx = w->ctx;
    arena *lasting = w->lasting;
    const turn_list *steps = &run->by_graph[0];
    const size_t nodes = w->node_count, tensors = w->tensor_count;
    graph_module *module = ctx_alloc(ctx, 1, sizeof *module);
    graph *g = &run->graph;
    *g = (graph){.format = source->format,
                 .tensors = copy_into(ctx, lasting, w->tensors, tensors * sizeof *w->tensors),
                 .nodes = copy_into(ctx, lasting, w->nodes, nodes * sizeof *w->nodes),
                 .tensor_count = tensors,
                 .node_count = nodes,
                 .inputs = of_every_step(ctx, steps, source->inputs, source->input_count),
                 .outputs = of_every_step(ctx, steps, source->outputs, source->output_count),
                 .input_count = steps->count * source->input_count,
                 .output_count = steps->count * source->output_count,
                 .module = module};
    run->arithmetics = copy_into(ctx, lasting, w->arithmetics, nodes * sizeof *w->arithmetics);
    if (!ctx_check_memory(ctx))
        return false;
    *module = (graph_module){
        .graphs = ctx_copy(ctx, &g, sizeof(graph *)),
        .graph_count = 1,
        .nodes = ctx_alloc(ctx, nodes, sizeof(graph_node *)),
        .node_count = nodes,
        .outlines = ctx_zeroed(ctx, 1, sizeof *module->outlines),
        .source = source->module,
        .moments = copy_into(ctx, lasting, w->moments, nodes * sizeof *w->moments),
        .source_tensors = copy_into(ctx, lasting, w->source_tensors, tensors * sizeof(size_t))};
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t i = 0; i < nodes; i++)
        module->nodes[i] = &g->nodes[i];
    for (size_t i = 0; i < g->input_count; i++)
        g->tensors[g->inputs[i]].input_position = i;
    return index_names(ctx, g);
}
