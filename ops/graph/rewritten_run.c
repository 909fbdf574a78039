#include "ops/graph/rewritten_run.h"

#include <string.h>

/* Tells the caller's observer of a file's node once all of that node's outputs have their values.
 */
typedef struct {
    run_observer observer;
    run_observer *callers;
    const graph_plan *plan;
    const bool *wanted;
    graph_result *result; /* the caller's */
} translator;

/* The rewritten graph's node after which a file's node has given all that is wanted of it. */
static size_t last_writer(const translator *t, const graph_node *own)
{
    const graph *rewritten = t->plan->rewritten->graph;
    size_t last = 0;
    for (const size_t *out = own->outputs; out < own->outputs + own->output_count; out++)
        if (*out != NOWHERE && t->wanted[*out] && rewritten->tensors[*out].producer > last)
            last = rewritten->tensors[*out].producer;
    return last;
}

static bool translate_node(run_observer *self, op_ctx *ctx, size_t index, graph_result *inner)
{
    const translator *t = (const translator *)self;
    const graph *file = t->plan->graph, *rewritten = t->plan->rewritten->graph;
    const graph_node *node = &rewritten->nodes[index];
    t->result->values = inner->values;
    t->result->read = inner->read;
    t->result->fell_back[rewritten->origins[index]] |= inner->fell_back[index];
    size_t own = NOWHERE;
    for (const size_t *out = node->outputs; out < node->outputs + node->output_count; out++)
        own = *out < file->tensor_count ? file->tensors[*out].producer : own;
    if (own == NOWHERE || t->plan->steps[own].kind == STEP_FOLDED ||
        last_writer(t, &file->nodes[own]) != index)
        return true;
    return t->callers->after_node(t->callers, ctx, own, t->result);
}

static bool has_stand_ins(const graph_plan *plan, const run_request *request, size_t index)
{
    const graph_node *node = &plan->graph->nodes[index];
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && request->stand_ins && request->stand_ins[*t].data)
            return plan_refusal(plan, index) || node_is_random(node);
    return false;
}

/* Marks the file's nodes that lead to a wanted tensor, whether they are fused or not. With
 * keeps_all, their outputs are `wanted` too. */
static bool find_needed(op_ctx *ctx, const graph_plan *plan, const run_request *request, bool *ran,
                        bool *wanted)
{
    const graph *g = plan->graph;
    bool *is_needed = ctx_copy(ctx, request->wanted, g->tensor_count * sizeof(bool));
    for (size_t index = g->node_count; is_needed && index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        const size_t *end = node->outputs + node->output_count;
        ran[index] = node->has_effects;
        for (const size_t *t = node->outputs; t < end; t++)
            ran[index] |= *t != NOWHERE && is_needed[*t];
        ran[index] &= !has_stand_ins(plan, request, index);
        for (const size_t *t = node->outputs; t < end; t++)
            if (*t != NOWHERE)
                wanted[*t] = request->keeps_all ? ran[index] || is_needed[*t] : request->wanted[*t];
        for (size_t i = 0; ran[index] && i < node->input_count; i++)
            if (node->inputs[i] != NOWHERE)
                is_needed[node->inputs[i]] = true;
    }
    return is_needed != NULL;
}

bool execute_rewritten(op_ctx *ctx, struct graph_session *session, const graph_plan *plan,
                       const run_request *request, graph_result *result)
{
    const graph *file = plan->graph, *rewritten = plan->rewritten->graph;
    *result = (graph_result){.ran = ctx_zeroed(ctx, file->node_count, sizeof(bool)),
                             .fell_back = ctx_zeroed(ctx, file->node_count, sizeof(bool)),
                             .stepped_over = ctx_zeroed(ctx, file->node_count, sizeof(bool))};
    bool *wanted = ctx_zeroed(ctx, rewritten->tensor_count, sizeof *wanted);
    tensor *stand_ins =
        request->stand_ins ? ctx_zeroed(ctx, rewritten->tensor_count, sizeof *stand_ins) : NULL;
    if (!ctx_check_memory(ctx) || !find_needed(ctx, plan, request, result->ran, wanted))
        return false;
    if (stand_ins)
        memcpy(stand_ins, request->stand_ins, file->tensor_count * sizeof *stand_ins);
    translator t = {{translate_node}, request->observer, plan, wanted, result};
    run_request own = *request;
    own.wanted = wanted;
    own.stand_ins = stand_ins;
    own.observer = request->observer ? &t.observer : NULL;
    graph_result inner;
    if (!graph_execute_in(ctx, session, plan->rewritten, &own, &inner))
        return false;
    result->values = inner.values;
    result->read = inner.read;
    for (size_t index = 0; index < rewritten->node_count; index++) {
        result->fell_back[rewritten->origins[index]] |= inner.fell_back[index];
        result->stepped_over[rewritten->origins[index]] |= inner.stepped_over[index];
    }
    return true;
}
