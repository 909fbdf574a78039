#include "ops/graph/rewrite.h"

#include "ops/graph/editor.h"
#include "ops/runtime/arithmetics.h"

bool any_rewrites(const op_arithmetic *arithmetics, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (arithmetic_base(&arithmetics[i])->rewrite)
            return true;
    return false;
}

static bool copy_tensors(graph_editor *e, const rewrite_request *request)
{
    const graph *g = request->graph;
    if (!editor_reserve(e, g->tensor_count))
        return false;
    e->tensor_count = g->tensor_count;
    for (size_t t = 0; t < g->tensor_count; t++) {
        const tensor *planned = &request->tensors[t];
        e->declared[t] = g->tensors[t];
        e->known[t] = planned->data ? *planned : request->outline->tensors[g->index][t];
        e->links[t].is_constant = planned->data && !g->tensors[t].is_overridable;
        e->links[t].is_exposed = request->exposed && request->exposed[t];
    }
    for (size_t i = 0; i < g->output_count; i++)
        e->links[g->outputs[i]].is_exposed = true;
    return true;
}

static bool copy_nodes(graph_editor *e, const rewrite_request *request)
{
    const graph *g = request->graph;
    e->ends.previous = e->ends.next = &e->ends;
    for (size_t index = 0; index < g->node_count; index++) {
        size_t number = node_number(g, index);
        const edited_node node = {g->nodes[index], index, request->arithmetics[number],
                                  .is_refused = request->outline->refusals[number].reason != NULL};
        if (!editor_link(e, e->ends.previous, &node))
            return false;
    }
    return editor_recount(e);
}

static bool is_used_in(const rewrite_request *request, const arithmetic_def *arithmetic)
{
    const graph *g = request->graph;
    for (size_t index = 0; index < g->node_count; index++)
        if (arithmetic_base(&request->arithmetics[node_number(g, index)]) == arithmetic)
            return true;
    return false;
}

static const bool *find_kept(op_ctx *ctx, const graph_editor *e, size_t count)
{
    bool *is_kept = ctx_alloc(ctx, count, sizeof *is_kept);
    for (size_t t = 0; is_kept && t < count; t++)
        is_kept[t] = e->links[t].is_exposed || e->links[t].is_converted || e->links[t].reads;
    return is_kept;
}

static bool build_graph(op_ctx *ctx, const graph_editor *e, const graph *file,
                        rewritten_graph *result)
{
    graph *g = ctx_copy(ctx, file, sizeof *file);
    graph_tensor *tensors = ctx_copy(ctx, e->declared, e->tensor_count * sizeof *tensors);
    graph_node *nodes = ctx_alloc(ctx, e->node_count, sizeof *nodes);
    size_t *origins = ctx_alloc(ctx, e->node_count, sizeof *origins);
    graph_step *steps = ctx_alloc(ctx, e->node_count, sizeof *steps);
    if (!g || !tensors || !nodes || !origins || !steps)
        return false;
    size_t index = 0;
    for (const edited_node *node = e->ends.next; node != &e->ends; node = node->next, index++) {
        nodes[index] = node->node;
        origins[index] = node->origin;
        steps[index] = (graph_step){STEP_LATE, node->arithmetic, node->fell_back,
                                    .stays_unfolded = node->stays_unfolded};
        for (size_t i = 0; i < node->node.output_count; i++)
            if (node->node.outputs[i] != NOWHERE)
                tensors[node->node.outputs[i]].producer = index;
    }
    g->tensors = tensors;
    g->tensor_count = e->tensor_count;
    g->nodes = nodes;
    g->node_count = e->node_count;
    g->origins = origins;
    g->by_name = NULL;
    *result = (rewritten_graph){g, steps, find_kept(ctx, e, file->tensor_count)};
    return result->is_kept != NULL;
}

static bool has_fallbacks(const graph_editor *e)
{
    for (const edited_node *node = e->ends.next; node != &e->ends; node = node->next)
        if (node->fell_back)
            return true;
    return false;
}

bool rewrite_graph(op_ctx *ctx, op_ctx *passing, const rewrite_request *request,
                   rewritten_graph *result)
{
    graph_editor e = {passing, ctx};
    *result = (rewritten_graph){0};
    bool is_sound = copy_tensors(&e, request) && copy_nodes(&e, request);
    for (size_t i = 0; is_sound && i < arithmetic_count(); i++) {
        e.arithmetic = arithmetic_at(i);
        if (e.arithmetic->rewrite && is_used_in(request, e.arithmetic))
            is_sound = e.arithmetic->rewrite(&e);
    }
    if (!ctx_check_memory(ctx))
        return false;
    if (!is_sound) {
        ctx->error = passing->error;
        return false;
    }
    return !(e.has_changed || has_fallbacks(&e)) || build_graph(ctx, &e, request->graph, result);
}
