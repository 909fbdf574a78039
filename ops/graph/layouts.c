/* Tensors that pools and elementwise nodes join must share a layout, and form a region. A region
 * has its channels last if only convolutions write into it and read from it. */
#include "ops/families/channels_last.h"
#include "ops/graph/execution.h"

typedef enum { TURNS_NEVER, TURNS_AS_CONVOLUTION, TURNS_AS_POOL, TURNS_AS_ELEMENTWISE } turning;

/* Another arithmetic may treat an element by its position. */
static turning turning_of(const execution *e, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    const graph_step *step = &e->plan->steps[index];
    if (step->kind != STEP_READY || node->output_count != 1 || node->outputs[0] == NOWHERE)
        return TURNS_NEVER;
    if (contraction_can_turn(&step->node, &step->plan))
        return TURNS_AS_CONVOLUTION;
    if (!arithmetic_is_reference(&step->arithmetic))
        return TURNS_NEVER;
    if (pool_can_turn(&step->node, &step->plan))
        return TURNS_AS_POOL;
    return elementwise_can_turn(&step->node, &step->plan) ? TURNS_AS_ELEMENTWISE : TURNS_NEVER;
}

/* Each tensor points to another of its region, and the region's root to itself. One more entry,
 * `fixed`, is the region of all that must stay as the file has it. */
typedef struct {
    size_t *parents, fixed;
} regions;

static size_t root_of(const regions *r, size_t t)
{
    while (r->parents[t] != t)
        t = r->parents[t] = r->parents[r->parents[t]];
    return t;
}

static void join(const regions *r, size_t a, size_t b)
{
    if (a != NOWHERE)
        r->parents[root_of(r, a)] = root_of(r, b);
}

static void join_node(const execution *e, const regions *r, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    const op_node *prepared = &e->plan->steps[index].node;
    const turning how = turning_of(e, index);
    for (size_t i = how == TURNS_AS_CONVOLUTION ? 1 : 0; i < node->input_count; i++) {
        bool follows_output =
            how == TURNS_AS_POOL || (how == TURNS_AS_ELEMENTWISE &&
                                     shape_equal(&prepared->in[i].shape, &prepared->out[0].shape));
        join(r, input_of(e, index, i), follows_output ? node->outputs[0] : r->fixed);
    }
    for (size_t i = 0; how == TURNS_NEVER && i < node->output_count; i++)
        join(r, node->outputs[i], r->fixed);
}

static bool has_convolution(const execution *e)
{
    for (size_t index = 0; index < e->plan->graph->node_count; index++) {
        const graph_step *step = &e->plan->steps[index];
        if (e->executes[index] && step->kind == STEP_READY &&
            contraction_can_turn(&step->node, &step->plan))
            return true;
    }
    return false;
}

bool choose_layouts(execution *e)
{
    const graph *g = e->plan->graph;
    if (!hides_tensors(e) || !has_convolution(e))
        return true;
    const regions r = {ctx_alloc(e->ctx, g->tensor_count + 1, sizeof(size_t)), g->tensor_count};
    e->is_turned = ctx_alloc(e->ctx, g->tensor_count, sizeof(bool));
    if (!r.parents || !e->is_turned)
        return false;
    r.parents[r.fixed] = r.fixed;
    for (size_t t = 0; t < g->tensor_count; t++) {
        size_t producer = g->tensors[t].producer;
        bool is_hidden = producer != NOWHERE && e->executes[producer] && !e->request->wanted[t] &&
                         e->last_reader[t] != g->node_count;
        r.parents[t] = is_hidden ? t : r.fixed;
    }
    for (size_t index = 0; index < g->node_count; index++)
        if (e->executes[index])
            join_node(e, &r, index);
    for (size_t t = 0; t < g->tensor_count; t++)
        e->is_turned[t] = root_of(&r, t) != root_of(&r, r.fixed);
    return true;
}

bool fit_to_layouts(const execution *e, size_t index, op_plan *plan)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    const op_node *prepared = &e->plan->steps[index].node;
    const turning how = e->is_turned ? turning_of(e, index) : TURNS_NEVER;
    if (how == TURNS_NEVER)
        return true;
    const bool turns_output = e->is_turned[node->outputs[0]];
    if (how == TURNS_AS_CONVOLUTION)
        return contraction_turn(e->ctx, prepared, plan, e->is_turned[input_of(e, index, 0)],
                                turns_output);
    return !turns_output ||
           (how == TURNS_AS_POOL ? pool_turn : elementwise_turn)(e->ctx, prepared, plan);
}
