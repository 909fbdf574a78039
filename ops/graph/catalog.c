/* One list of the tensors and nodes of all of a module's graphs, so that a case can name any. */
#include <string.h>

#include "ops/graph/readers.h"

static bool is_captured(const graph *g, size_t tensor_index)
{
    const size_t position = graph_input_position(g, tensor_index);
    return position != NOWHERE && position >= g->input_count - g->capture_count;
}

/* A captured tensor is listed already, with the graph around it. Its second entry has a name that
 * no dump is matched to. */
static bool add_tensors(op_ctx *ctx, const graph *g, graph *catalog)
{
    for (size_t t = 0; t < g->tensor_count; t++) {
        graph_tensor *entry = &catalog->tensors[catalog->tensor_count++];
        *entry = g->tensors[t];
        if (entry->producer != NOWHERE)
            entry->producer += g->first_node;
        if (g->index > 0)
            entry->input_position = NOWHERE;
        if (!is_captured(g, t))
            continue;
        entry->tensor.name = ctx_printf(ctx, "#%zu", g->first_tensor + t);
        entry->tensor.is_weight = true;
    }
    return ctx_check_memory(ctx);
}

static size_t *renumbered(op_ctx *ctx, const graph *g, const size_t *indexes, size_t count)
{
    size_t *numbers = ctx_alloc(ctx, count + 1, sizeof *numbers);
    for (size_t i = 0; numbers && i <= count; i++)
        numbers[i] = i == count || indexes[i] == NOWHERE ? NOWHERE : g->first_tensor + indexes[i];
    return numbers;
}

static bool add_nodes(op_ctx *ctx, const graph *g, graph *catalog)
{
    for (const graph_node *node = g->nodes; node < g->nodes + g->node_count; node++) {
        graph_node *entry = &catalog->nodes[catalog->node_count++];
        *entry = *node;
        entry->inputs = renumbered(ctx, g, node->inputs, node->input_count);
        entry->outputs = renumbered(ctx, g, node->outputs, node->output_count);
    }
    return ctx_check_memory(ctx);
}

/* A subgraph's inputs are listed as written by the first node that calls it. */
static bool credit_callers(op_ctx *ctx, graph *catalog)
{
    const graph_module *module = catalog->module;
    bool *is_credited = ctx_zeroed(ctx, module->graph_count, sizeof *is_credited);
    for (size_t number = 0; is_credited && number < catalog->node_count; number++) {
        const graph_node *node = &catalog->nodes[number];
        for (size_t i = 0; i < node->subgraph_count; i++) {
            const graph *sub = module->graphs[node->subgraphs[i]];
            for (size_t k = 0;
                 !is_credited[sub->index] && k < sub->input_count - sub->capture_count; k++)
                catalog->tensors[sub->first_tensor + sub->inputs[k]].producer = number;
            is_credited[sub->index] = true;
        }
    }
    return is_credited != NULL;
}

static bool make_names_unique(op_ctx *ctx, graph *catalog, size_t main_count)
{
    if (!index_names(ctx, catalog))
        return false;
    for (size_t i = catalog->tensor_count; i-- > 1;) {
        const size_t number = catalog->by_name[i];
        tensor *t = &catalog->tensors[number].tensor;
        if (number >= main_count &&
            strcmp(t->name, graph_tensor_name(catalog, catalog->by_name[i - 1])) == 0 &&
            !(t->name = ctx_printf(ctx, "%s#%zu", t->name, number)))
            return false;
    }
    return index_names(ctx, catalog);
}

/* A graph that captures comes after the one that it captures from. */
static bool adopt_names(op_ctx *ctx, const graph *catalog, graph *g)
{
    for (size_t t = 0; t < g->tensor_count; t++)
        if (!is_captured(g, t))
            g->tensors[t].tensor.name = graph_tensor_name(catalog, g->first_tensor + t);
    for (const graph_node *node = g->nodes; node < g->nodes + g->node_count; node++) {
        for (size_t i = 0; i < node->subgraph_count; i++) {
            graph *sub = g->module->graphs[node->subgraphs[i]];
            const size_t own_inputs = sub->input_count - sub->capture_count;
            for (size_t k = 0; k < sub->capture_count; k++)
                sub->tensors[sub->inputs[own_inputs + k]].tensor.name =
                    graph_tensor_name(g, sub->captures[k]);
        }
    }
    return index_names(ctx, g);
}

bool make_catalog(op_ctx *ctx, graph_module *module)
{
    const graph *main_graph = module->graphs[0];
    size_t tensor_count = main_graph->tensor_count;
    for (size_t i = 1; i < module->graph_count; i++)
        tensor_count += module->graphs[i] ? module->graphs[i]->tensor_count : 0;
    if (tensor_count == main_graph->tensor_count && module->node_count == main_graph->node_count)
        return true;
    graph *catalog = ctx_copy(ctx, main_graph, sizeof *catalog);
    if (!catalog)
        return false;
    catalog->tensors = ctx_alloc(ctx, tensor_count, sizeof *catalog->tensors);
    catalog->nodes = ctx_alloc(ctx, module->node_count, sizeof *catalog->nodes);
    catalog->tensor_count = catalog->node_count = 0;
    bool done = catalog->tensors && catalog->nodes;
    for (size_t i = 0; done && i < module->graph_count; i++)
        done = !module->graphs[i] || (add_tensors(ctx, module->graphs[i], catalog) &&
                                      add_nodes(ctx, module->graphs[i], catalog));
    done = done && credit_callers(ctx, catalog) &&
           make_names_unique(ctx, catalog, main_graph->tensor_count);
    for (size_t i = 0; done && i < module->graph_count; i++)
        done = !module->graphs[i] || adopt_names(ctx, catalog, module->graphs[i]);
    module->catalog = catalog;
    return done;
}
