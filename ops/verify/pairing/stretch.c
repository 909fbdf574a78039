#include "ops/verify/pairing/stretch.h"

static bool writes_any(const graph_node *node, const bool *marked)
{
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && marked[*t])
            return true;
    return false;
}

/* Marks the signals without a pair that lead to a marked tensor. With `passes_moves`, it goes on
 * through paired ones that were only moved, since a mistake of layout leaves the values paired. */
static void mark_sources(const unpaired_part *part, bool passes_moves, bool *marked)
{
    const model_side *side = part->side;
    for (size_t index = side->graph->node_count; index-- > 0;) {
        const graph_node *node = &side->graph->nodes[index];
        for (size_t i = 0; writes_any(node, marked) && i < node->input_count; i++) {
            const size_t t = node->inputs[i];
            const graph_node *writer =
                t != NOWHERE && side->is_signal[t] ? side_writer(side, t) : NULL;
            if (writer &&
                (!part->is_paired[t] || (passes_moves && role_of_node(writer) == NODE_MOVES)))
                marked[t] = true;
        }
    }
}

static bool list_ends(op_ctx *ctx, const bool *marked, unpaired_part *part)
{
    const model_side *side = part->side;
    const graph *g = side->graph;
    part->ends = ctx_alloc(ctx, g->tensor_count, sizeof(size_t));
    part->end_count = 0;
    for (const graph_node *node = g->nodes; part->ends && node < g->nodes + g->node_count; node++)
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            if (*t != NOWHERE && (marked ? marked[*t] : !part->is_paired[*t]) &&
                side->is_layer_end[*t] && can_be_paired(side, *t))
                part->ends[part->end_count++] = *t;
    return part->ends != NULL;
}

bool list_every_unpaired_end(op_ctx *ctx, unpaired_part *part)
{
    return list_ends(ctx, NULL, part);
}

bool find_unpaired(op_ctx *ctx, const model_side *side, const tensor *values, const bool *is_paired,
                   const bool *is_open, unpaired_part *part)
{
    bool *marked = ctx_copy(ctx, is_open, side->graph->tensor_count * sizeof *marked);
    *part = (unpaired_part){side, values, is_paired};
    if (marked)
        mark_sources(part, false, marked);
    return marked && list_ends(ctx, marked, part);
}

bool find_stretch(op_ctx *ctx, const unpaired_part *part, size_t end, stretch *s)
{
    const graph *g = part->side->graph;
    bool *marked = tensor_mask(ctx, g, &end, 1);
    *s = (stretch){part->side, part->values, end, ctx_alloc(ctx, g->node_count, sizeof(size_t))};
    if (!marked || !s->nodes)
        return false;
    mark_sources(part, true, marked);
    for (size_t index = 0; index < g->node_count; index++) {
        if (!writes_any(&g->nodes[index], marked))
            continue;
        s->nodes[s->count++] = index;
        s->layers += role_of_node(&g->nodes[index]) == NODE_STARTS_LAYER;
    }
    return true;
}

size_t computing_node(const stretch *s, size_t position)
{
    for (const size_t *index = s->nodes; index < s->nodes + s->count; index++) {
        const node_role role = role_of_node(&s->side->graph->nodes[*index]);
        if ((role == NODE_OTHER || role == NODE_STARTS_LAYER) && position-- == 0)
            return *index;
    }
    return NOWHERE;
}

size_t computing_count(const stretch *s)
{
    size_t count = 0;
    for (const size_t *index = s->nodes; index < s->nodes + s->count; index++) {
        const node_role role = role_of_node(&s->side->graph->nodes[*index]);
        count += role == NODE_OTHER || role == NODE_STARTS_LAYER;
    }
    return count;
}
