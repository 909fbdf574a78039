/* Converters put a Pad before each convolution whose padding their format cannot state. Where
 * nobody else reads its output, the convolution reads its input instead. */
#include "ops/families/border.h"
#include "ops/graph/execution.h"

/* The border that node `index` could do without; false if there is none. */
static bool find_border(const execution *e, size_t index, size_t *padder, border *b)
{
    const graph *g = e->plan->graph;
    const graph_node *node = &g->nodes[index];
    const graph_step *steps = e->plan->steps;
    if (steps[index].kind != STEP_READY || node->input_count == 0 || node->inputs[0] == NOWHERE)
        return false;
    *padder = g->tensors[node->inputs[0]].producer;
    return *padder != NOWHERE && steps[*padder].kind == STEP_READY &&
           strided_border(&steps[*padder].node, &steps[*padder].plan, b) &&
           contraction_can_absorb(&steps[index].node, &steps[index].plan, b);
}

static bool is_read_before(const execution *e, size_t t, size_t reader)
{
    const graph *g = e->plan->graph;
    for (size_t index = g->tensors[t].producer + 1; index <= reader; index++)
        for (size_t i = index == reader; e->executes[index] && i < g->nodes[index].input_count; i++)
            if (g->nodes[index].inputs[i] == t)
                return true;
    return false;
}

void absorb_borders(execution *e)
{
    /* The search for other readers stays short. */
    enum { FARTHEST_READER = 16 };
    const graph *g = e->plan->graph;
    for (size_t index = 0; index < g->node_count; index++) {
        size_t padder;
        border b;
        e->replacements[index] = NOWHERE;
        if (!hides_tensors(e) || !e->executes[index] || !find_border(e, index, &padder, &b) ||
            !e->executes[padder] || index - padder > FARTHEST_READER)
            continue;
        const size_t padded = g->nodes[index].inputs[0], inner = g->nodes[padder].inputs[0];
        if (e->request->wanted[padded] || e->last_reader[padded] != index ||
            is_read_before(e, padded, index))
            continue;
        e->executes[padder] = false;
        e->replacements[index] = inner;
        if (e->last_reader[inner] < index)
            e->last_reader[inner] = index;
    }
}

bool fit_to_border(const execution *e, size_t index, op_plan *plan)
{
    size_t padder;
    border b;
    return e->replacements[index] == NOWHERE || !find_border(e, index, &padder, &b) ||
           contraction_absorb(e->ctx, &e->plan->steps[index].node, plan, &b);
}
