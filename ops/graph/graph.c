#include "ops/graph/graph.h"

#include <stdlib.h>
#include <string.h>

#include "ops/graph/readers.h"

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
    bool found = low < g->tensor_count && strcmp(graph_tensor_name(g, g->by_name[low]), name) == 0;
    return found ? g->by_name[low] : NOWHERE;
}

size_t graph_input_position(const graph *g, size_t tensor_index)
{
    for (size_t i = 0; i < g->input_count; i++)
        if (g->inputs[i] == tensor_index)
            return i;
    return NOWHERE;
}

phrase node_phrase(const graph *g, size_t index)
{
    phrase p = {0};
    phrase_add(&p, "node %zu (%.80s)", index, g->nodes[index].op_name);
    return p;
}

bool graph_check_support(op_ctx *ctx, const graph *g, const bool *needed)
{
    size_t first = NOWHERE, count = 0;
    phrase names = {" "};
    for (size_t i = 0; i < g->node_count; i++) {
        if (!needed[i] || !g->nodes[i].problem)
            continue;
        first = count++ == 0 ? i : first;
        phrase word = {0};
        phrase_add(&word, " %.80s ", g->nodes[i].op_name);
        if (!strstr(names.text, word.text))
            phrase_add(&names, "%s", word.text + 1);
    }
    if (count == 0)
        return true;
    const graph_node *node = &g->nodes[first];
    if (count == 1)
        return fail(ctx, node->problem_code, "/model", "%s cannot run: %s",
                    node_phrase(g, first).text, node->problem);
    return fail(ctx, node->problem_code, "/model",
                "%zu nodes cannot run, and `opserve inspect` lists them; their operators are%s"
                "and the first is %s: %s",
                count, names.text, node_phrase(g, first).text, node->problem);
}
