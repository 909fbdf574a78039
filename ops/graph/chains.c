/* Running neighbouring elementwise nodes as one chain. They run at once, so none may take a buffer
 * that another gives up, except to write each element over the one that it has read. */
#include "ops/families/chain.h"
#include "ops/families/in_place.h"
#include "ops/graph/execution.h"

/* Smaller tensors stay in the first-level cache anyway. */
enum { FEWEST_ELEMENTS = 4 * SWEEP_PIECE };

/* 0 if the node cannot be a link. */
static size_t link_elements(const execution *e, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    const graph_step *step = &e->plan->steps[index];
    bool suits = step->kind == STEP_READY && node->output_count == 1 &&
                 node->outputs[0] != NOWHERE && node->input_count <= MAX_OPERANDS &&
                 is_elementwise_plan(&step->plan);
    return suits ? tensor_count(&step->node.out[0]) : 0;
}

size_t chain_end(const execution *e, size_t first)
{
    const size_t elements = hides_tensors(e) ? link_elements(e, first) : 0;
    size_t last = first;
    for (size_t index = first + 1, links = 1;
         elements >= FEWEST_ELEMENTS && index < e->plan->graph->node_count && links < MOST_LINKS;
         index++) {
        if (!e->executes[index])
            continue;
        if (link_elements(e, index) != elements)
            break;
        last = index;
        links++;
    }
    return last;
}

static bool outlasts(const execution *e, size_t t, size_t last)
{
    return e->request->wanted[t] || e->last_reader[t] > last;
}

/* Whether node `index` may write over input `position` of node `reader`, itself or an earlier link.
 */
static bool may_overwrite(const execution *e, size_t index, size_t reader, size_t position)
{
    const size_t t = e->plan->graph->nodes[reader].inputs[position];
    const graph_step *step = &e->plan->steps[index];
    if (t == NOWHERE || outlasts(e, t, reader))
        return false;
    if (reader == index)
        return plan_may_overwrite(&step->node, &step->plan, position);
    const tensor *in = &e->plan->steps[reader].node.in[position], *out = &step->node.out[0];
    return tensor_count(in) == tensor_count(out) && tensor_bytes(in) == tensor_bytes(out);
}

static bool inherit_buffer(execution *e, size_t first, size_t index)
{
    const graph_node *nodes = e->plan->graph->nodes;
    for (size_t reader = first; reader <= index; reader++)
        for (size_t i = 0; e->executes[reader] && i < nodes[reader].input_count; i++)
            if (may_overwrite(e, index, reader, i) &&
                pool_hand_over(&e->buffers, nodes[reader].inputs[i], nodes[index].outputs[0]))
                return true;
    return false;
}

void rehearse_chain(execution *e, size_t first, size_t last)
{
    for (size_t index = first; index <= last; index++) {
        if (!e->executes[index])
            continue;
        const size_t t = e->plan->graph->nodes[index].outputs[0];
        if (outlasts(e, t, last) && !inherit_buffer(e, first, index))
            pool_reserve(&e->buffers, t, tensor_bytes(&e->plan->tensors[t]));
    }
}

typedef struct {
    size_t count;
    size_t tensors[MOST_LINKS]; /* by slot: the last that it held */
} slot_list;

static chain_value value_of(const execution *e, const slot_list *slots, size_t t)
{
    for (size_t slot = 0; slot < slots->count; slot++)
        if (slots->tensors[slot] == t)
            return (chain_value){NULL, slot};
    return (chain_value){t == NOWHERE ? NULL : e->result->read[t].data};
}

/* One whose tensor has been read for the last time, or else a new one. */
static size_t take_slot(const execution *e, slot_list *slots, size_t index)
{
    size_t slot = 0;
    while (slot < slots->count && e->last_reader[slots->tensors[slot]] >= index)
        slot++;
    slots->count += slot == slots->count;
    slots->tensors[slot] = e->plan->graph->nodes[index].outputs[0];
    return slot;
}

static bool place_lasting_outputs(execution *e, size_t first, size_t last)
{
    for (size_t index = first; index <= last; index++) {
        if (!e->executes[index])
            continue;
        const size_t t = e->plan->graph->nodes[index].outputs[0];
        tensor *out = &e->result->values[t];
        if (outlasts(e, t, last) &&
            !(out->data = pool_take(e->ctx, &e->buffers, t, tensor_bytes(out))))
            return false;
    }
    return true;
}

static bool link_and_run(execution *e, size_t first, size_t last)
{
    chain_link links[MOST_LINKS];
    slot_list slots = {0};
    size_t count = 0;
    for (size_t index = first; index <= last; index++) {
        if (!e->executes[index])
            continue;
        const graph_node *node = &e->plan->graph->nodes[index];
        op_plan plan = e->plan->steps[index].plan;
        if (!fit_to_layouts(e, index, &plan))
            return false;
        chain_value inputs[MAX_OPERANDS] = {0};
        for (size_t i = 0; i < node->input_count; i++)
            inputs[i] = value_of(e, &slots, node->inputs[i]);
        chain_value out = outlasts(e, node->outputs[0], last)
                              ? (chain_value){e->result->values[node->outputs[0]].data}
                              : (chain_value){NULL, take_slot(e, &slots, index)};
        links[count++] = elementwise_link(&plan, inputs, out);
    }
    return chain_run(e->ctx, links, count, link_elements(e, first));
}

bool run_chain(execution *e, size_t first, size_t last)
{
    if (!place_lasting_outputs(e, first, last))
        return false;
    scratch_enter(e->ctx, &e->scratch);
    bool done = link_and_run(e, first, last);
    scratch_leave(e->ctx, &e->scratch);
    return done;
}
