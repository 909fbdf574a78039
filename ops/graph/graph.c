#include "ops/graph/graph.h"

#include <stdlib.h>
#include <string.h>

#include "ops/graph/readers.h"
#include "ops/runtime/arithmetics.h"

static int by_name(const void *a, const void *b, void *g)
{
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    int order = strcmp(graph_tensor_name(g, x), graph_tensor_name(g, y));
    return order != 0 ? order : (x > y) - (x < y);
}

bool index_names(op_ctx *ctx, graph *g)
{
    g->by_name = ctx_alloc(ctx, g->tensor_count, sizeof(size_t));
    if (!g->by_name)
        return false;
    for (size_t i = 0; i < g->tensor_count; i++)
        g->by_name[i] = i;
    qsort_r(g->by_name, g->tensor_count, sizeof(size_t), by_name, g);
    return true;
}

static size_t find_in_signature(const graph *g, const size_t *listed, size_t count,
                                const char *name)
{
    for (size_t i = 0; i < count; i++) {
        const char *own = g->tensors[listed[i]].signature_name;
        if (own && strcmp(own, name) == 0)
            return listed[i];
    }
    return NOWHERE;
}

size_t graph_find(const graph *g, const char *name)
{
    size_t low = 0, high = g->tensor_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(graph_tensor_name(g, g->by_name[middle]), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < g->tensor_count && strcmp(graph_tensor_name(g, g->by_name[low]), name) == 0)
        return g->by_name[low];
    if (!g->has_signature)
        return NOWHERE;
    size_t input = find_in_signature(g, g->inputs, g->input_count, name);
    return input != NOWHERE ? input : find_in_signature(g, g->outputs, g->output_count, name);
}

node_moment moment_of(const graph *g, size_t index)
{
    const size_t number = node_number(g, index);
    /* A graph that is still being read has no module. */
    if (g->module && g->module->moments)
        return g->module->moments[number];
    return (node_moment){number, NOWHERE, NOWHERE};
}

bool node_has_arithmetic(const graph *g, size_t index, const arithmetic_def *arithmetic)
{
    const node_moment moment = moment_of(g, index);
    const graph_node *node = moment.link ? g->module->source->nodes[moment.node] : &g->nodes[index];
    return op_has_arithmetic(node->op, arithmetic);
}

phrase moment_phrase(node_moment moment)
{
    phrase p = {0};
    if (moment.turn != NOWHERE)
        phrase_add(&p, " in turn %zu", moment.turn);
    if (moment.step != NOWHERE)
        phrase_add(&p, " %s step %zu", moment.turn != NOWHERE ? "of" : "in", moment.step);
    return p;
}

phrase node_phrase(const graph *g, size_t index)
{
    const node_moment moment = moment_of(g, index);
    phrase p = {0};
    phrase_add(&p, "node %zu (%.80s)%s", moment.node, g->nodes[index].op_name,
               moment_phrase(moment).text);
    return p;
}

bool *tensor_mask(op_ctx *ctx, const graph *g, const size_t *indexes, size_t count)
{
    bool *mask = ctx_zeroed(ctx, g->tensor_count, sizeof *mask);
    for (size_t i = 0; mask && i < count; i++)
        if (indexes[i] != NOWHERE)
            mask[indexes[i]] = true;
    return mask;
}

bool *graph_needed_nodes(op_ctx *ctx, const graph *g, const bool *wanted)
{
    bool *needed = ctx_zeroed(ctx, g->node_count, sizeof *needed);
    if (!needed)
        return NULL;
    for (size_t t = 0; t < g->tensor_count; t++)
        if (wanted[t] && g->tensors[t].producer != NOWHERE)
            needed[g->tensors[t].producer] = true;
    for (size_t index = g->node_count; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        needed[index] |= node->has_effects;
        for (size_t i = 0; needed[index] && i < node->input_count; i++)
            if (node->inputs[i] != NOWHERE && g->tensors[node->inputs[i]].producer != NOWHERE)
                needed[g->tensors[node->inputs[i]].producer] = true;
    }
    return needed;
}

bool graph_override(op_ctx *ctx, const graph *g, const size_t *constants, size_t count,
                    graph *changed)
{
    *changed = *g;
    changed->tensors = ctx_copy(ctx, g->tensors, g->tensor_count * sizeof *g->tensors);
    changed->inputs = ctx_alloc(ctx, g->input_count + count, sizeof *g->inputs);
    if (!changed->tensors || !changed->inputs)
        return false;
    memcpy(changed->inputs, g->inputs, g->input_count * sizeof *g->inputs);
    for (size_t i = 0; i < count; i++) {
        tensor *t = &changed->tensors[constants[i]].tensor;
        t->data = NULL;
        t->is_weight = false;
        changed->tensors[constants[i]].input_position = changed->input_count;
        changed->inputs[changed->input_count++] = constants[i];
    }
    return true;
}
