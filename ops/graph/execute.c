#include "ops/graph/execute.h"

#include <string.h>

/* Free buffers beyond this many are forgotten, so that looking for one stays quick. */
enum { MAX_SPARE = 64 };

typedef struct {
    void *bytes;
    size_t size;
} buffer;

typedef struct {
    op_ctx *ctx;
    const graph_plan *plan;
    const run_request *request;
    graph_result *result;
    size_t *last_reader; /* by tensor; NOWHERE if no node that runs reads it */
    buffer *owned;       /* by tensor */
    buffer spare[MAX_SPARE];
    size_t spare_count;
    double work;
} execution;

/* Marks the nodes that lead to a wanted tensor, and adds up the work that is known beforehand. */
static void find_needed(execution *e)
{
    const graph *g = e->plan->graph;
    for (size_t i = 0; i < g->tensor_count; i++)
        e->last_reader[i] = NOWHERE;
    for (size_t index = g->node_count; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        bool *is_needed = &e->result->ran[index];
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            *is_needed |=
                *t != NOWHERE && (e->request->wanted[*t] || e->last_reader[*t] != NOWHERE);
        for (const size_t *t = node->inputs; *is_needed && t < node->inputs + node->input_count;
             t++)
            if (*t != NOWHERE && e->last_reader[*t] == NOWHERE)
                e->last_reader[*t] = index;
        if (*is_needed && e->plan->steps[index].kind == STEP_READY)
            e->work += e->plan->steps[index].node.work;
    }
}

/* The smallest spare buffer that will do, and of those the one most recently in cache. */
static buffer take_buffer(execution *e, size_t size)
{
    size_t best = NOWHERE;
    for (size_t i = 0; i < e->spare_count; i++)
        if (e->spare[i].size >= size &&
            (best == NOWHERE || e->spare[i].size <= e->spare[best].size))
            best = i;
    if (best == NOWHERE)
        return (buffer){ctx_alloc(e->ctx, size, 1), size};
    buffer taken = e->spare[best];
    memmove(&e->spare[best], &e->spare[best + 1], (--e->spare_count - best) * sizeof(buffer));
    return taken;
}

static void release_if_done(execution *e, size_t tensor_index, size_t node_index)
{
    if (tensor_index == NOWHERE || !e->owned[tensor_index].bytes || e->request->keeps_all ||
        e->request->wanted[tensor_index])
        return;
    size_t reader = e->last_reader[tensor_index];
    if (reader != NOWHERE && reader != node_index)
        return;
    if (e->spare_count < MAX_SPARE)
        e->spare[e->spare_count++] = e->owned[tensor_index];
    e->owned[tensor_index].bytes = e->result->values[tensor_index].data = NULL;
}

/* A copy of a ready step's node, with this run's inputs. */
static bool borrow_node(execution *e, const graph_node *own, op_node *node)
{
    size_t ports = port_count(node->def->outputs);
    size_t outputs = node->output_count > ports ? node->output_count : ports;
    node->in = ctx_copy(e->ctx, node->in, node->input_count * sizeof(tensor));
    node->out = ctx_copy(e->ctx, node->out, outputs * sizeof(tensor));
    for (size_t i = 0; node->in && i < own->input_count; i++)
        if (own->inputs[i] != NOWHERE)
            node->in[i].data = e->result->read[own->inputs[i]].data;
    return node->in && node->out;
}

static void pass_on(execution *e, const graph_node *own)
{
    graph_result *result = e->result;
    for (const size_t *t = own->outputs; t < own->outputs + own->output_count; t++) {
        if (*t == NOWHERE || !e->request->substitutes)
            continue;
        const tensor *given = &e->request->substitutes[*t], *ours = &result->values[*t];
        result->read[*t] = *ours;
        if (given->data && given->dtype == ours->dtype && shape_equal(&given->shape, &ours->shape))
            result->read[*t].data = given->data;
    }
}

static bool run_step(execution *e, size_t index)
{
    op_ctx *ctx = e->ctx;
    const graph *g = e->plan->graph;
    const graph_node *own = &g->nodes[index];
    graph_step step = e->plan->steps[index];
    if (step.kind == STEP_LATE) {
        if (!step_prepare(ctx, g, index, e->result->read, &step))
            return false;
        e->work += step.node.work;
    }
    e->result->fell_back[index] = step.fell_back;
    if (step.kind == STEP_FOLDED)
        return true;
    if (!ctx_check_work(ctx, e->work) ||
        (step.kind == STEP_READY && !borrow_node(e, own, &step.node)))
        return false;
    for (size_t i = 0; i < own->output_count; i++) {
        if (own->outputs[i] == NOWHERE)
            continue;
        e->owned[own->outputs[i]] = take_buffer(e, tensor_bytes(&step.node.out[i]));
        if (!(step.node.out[i].data = e->owned[own->outputs[i]].bytes))
            return false;
    }
    if (!node_execute(ctx, &step.node, &step.plan))
        return false;
    publish_outputs(g, index, &step.node, e->result->values);
    pass_on(e, own);
    for (size_t i = 0; i < own->input_count; i++)
        release_if_done(e, own->inputs[i], index);
    for (size_t i = 0; i < own->output_count; i++)
        release_if_done(e, own->outputs[i], index);
    return ctx_check_time(ctx);
}

static tensor *starting_values(op_ctx *ctx, const graph_plan *plan, const tensor *inputs)
{
    const graph *g = plan->graph;
    tensor *values = ctx_copy(ctx, plan->tensors, g->tensor_count * sizeof(tensor));
    for (size_t i = 0; values && i < g->input_count; i++)
        values[g->inputs[i]].data = inputs[i].data;
    return values;
}

bool graph_execute(op_ctx *ctx, const graph_plan *plan, const run_request *request,
                   graph_result *result)
{
    const graph *g = plan->graph;
    result->values = starting_values(ctx, plan, request->inputs);
    result->read =
        request->substitutes ? starting_values(ctx, plan, request->inputs) : result->values;
    result->ran = ctx_zeroed(ctx, g->node_count, sizeof(bool));
    result->fell_back = ctx_zeroed(ctx, g->node_count, sizeof(bool));
    execution e = {ctx,
                   plan,
                   request,
                   result,
                   ctx_alloc(ctx, g->tensor_count, sizeof(size_t)),
                   ctx_zeroed(ctx, g->tensor_count, sizeof(buffer))};
    if (!result->values || !result->read || !result->ran || !result->fell_back || !e.last_reader ||
        !e.owned)
        return false;
    find_needed(&e);
    if (!graph_check_support(ctx, g, result->ran) || !ctx_check_work(ctx, e.work))
        return false;
    for (size_t index = 0; index < g->node_count; index++)
        if (result->ran[index] && !run_step(&e, index))
            return blame_node(ctx, g, index);
    return true;
}
