#include "ops/graph/readers.h"

bool check_depth(op_ctx *ctx, size_t depth)
{
    return depth <= ctx->depth_limit || fail_limit(ctx, "max_graph_depth", "/model",
                                                   "the model's subgraphs or functions nest deeper "
                                                   "than the limit of %zu; nest them less",
                                                   ctx->depth_limit);
}

static bool note_lack(op_ctx *ctx, graph_node *node, const graph_tensor *t)
{
    if (!t->lack)
        return true;
    phrase problem = {0};
    phrase_add(&problem, "%s has %s, which opserve lacks", quoted(t->tensor.name).text, t->lack);
    return set_problem(ctx, node, ERR_UNSUPPORTED, problem.text);
}

/* A vendor's custom operator may use such a tensor for scratch, so the file is not to blame. */
static bool note_unwritten(op_ctx *ctx, graph_node *node, const graph_tensor *t)
{
    phrase problem = {0};
    phrase_add(&problem, "it reads %s, which has no values and which no node writes",
               quoted(t->tensor.name).text);
    return set_problem(ctx, node, ERR_MODEL, problem.text);
}

static bool check_inputs(op_ctx *ctx, graph *g, size_t index, const bool *is_defined)
{
    graph_node *node = &g->nodes[index];
    for (const size_t *at = node->inputs; at < node->inputs + node->input_count; at++) {
        if (*at == NOWHERE)
            continue;
        const graph_tensor *t = &g->tensors[*at];
        if (!is_defined[*at] && t->producer != NOWHERE)
            return fail_model(ctx,
                              "%s reads %s, which has no values and which no earlier node writes; "
                              "the graph has a cycle or is out of order",
                              node_phrase(g, index).text, quoted(t->tensor.name).text);
        if (!note_lack(ctx, node, t) || (!is_defined[*at] && !note_unwritten(ctx, node, t)))
            return false;
    }
    return true;
}

static bool check_outputs(op_ctx *ctx, graph *g, size_t index, bool *is_defined)
{
    static size_t no_outputs[] = {NOWHERE};
    graph_node *node = &g->nodes[index];
    for (const size_t *at = node->outputs; at < node->outputs + node->output_count; at++) {
        if (*at == NOWHERE)
            continue;
        if (is_defined[*at])
            return fail_model(ctx, "%s writes %s, which already has values",
                              node_phrase(g, index).text, quoted(graph_tensor_name(g, *at)).text);
        is_defined[*at] = true;
        if (!note_lack(ctx, node, &g->tensors[*at]))
            return false;
    }
    if (node->output_count == 0)
        node->outputs = no_outputs;
    return node->outputs[0] != NOWHERE || node_uses_session(node) ||
           set_problem(ctx, node, ERR_UNSUPPORTED, "its first output is left out");
}

static void find_producers(graph *g)
{
    for (size_t t = 0; t < g->tensor_count; t++)
        g->tensors[t].producer = NOWHERE;
    for (size_t index = 0; index < g->node_count; index++)
        for (size_t i = 0; i < g->nodes[index].output_count; i++)
            if (g->nodes[index].outputs[i] != NOWHERE)
                g->tensors[g->nodes[index].outputs[i]].producer = index;
}

static bool define_inputs(op_ctx *ctx, graph *g, bool *is_defined)
{
    for (size_t t = 0; t < g->tensor_count; t++)
        g->tensors[t].input_position = NOWHERE;
    for (size_t i = 0; i < g->input_count; i++) {
        graph_tensor *in = &g->tensors[g->inputs[i]];
        bool needs_datatype = g->index == 0 && !in->tensor.dtype && !in->lack;
        if (is_defined[g->inputs[i]] || needs_datatype)
            return fail_model(ctx, "the input %s is listed twice, or has no datatype",
                              quoted(in->tensor.name).text);
        is_defined[g->inputs[i]] = true;
        in->input_position = i;
        in->tensor.data = NULL;
        in->tensor.is_weight = false;
    }
    for (size_t i = 0; i < g->state_count; i++)
        is_defined[g->states[i].before] = true;
    return true;
}

/* A constant without elements has no bytes to tell it by. */
static bool define_constants(op_ctx *ctx, graph *g, bool *is_defined)
{
    for (size_t i = 0; i < g->tensor_count; i++) {
        tensor *t = &g->tensors[i].tensor;
        bool has_source = is_defined[i] || t->is_weight || g->tensors[i].producer != NOWHERE;
        if (!has_source && tensor_is_present(t) && shape_is_known(&t->shape) &&
            tensor_count(t) == 0 && !set_constant(ctx, t, NULL, 0))
            return false;
        is_defined[i] |= t->is_weight;
    }
    return true;
}

static bool find_passed_inputs(op_ctx *ctx, graph *g)
{
    g->passed_inputs = ctx_alloc(ctx, g->output_count, sizeof *g->passed_inputs);
    for (size_t i = 0; g->passed_inputs && i < g->output_count; i++) {
        size_t position = graph_input_position(g, g->outputs[i]);
        g->passed_inputs[i] = position < g->input_count - g->capture_count ? position : NOWHERE;
    }
    return g->passed_inputs != NULL;
}

static bool link_graph(op_ctx *ctx, graph *g)
{
    if (!unroll_states(ctx, g))
        return false;
    bool *is_defined = ctx_zeroed(ctx, g->tensor_count, sizeof(bool));
    find_producers(g);
    if (!is_defined || !define_inputs(ctx, g, is_defined) || !define_constants(ctx, g, is_defined))
        return false;
    for (size_t i = 0; i < g->node_count; i++)
        if (!check_inputs(ctx, g, i, is_defined) || !check_outputs(ctx, g, i, is_defined))
            return false;
    for (size_t i = 0; i < g->output_count; i++)
        if (!is_defined[g->outputs[i]])
            return fail_model(ctx, "no node writes the output %s",
                              quoted(graph_tensor_name(g, g->outputs[i])).text);
    return g->output_count > 0 || g->index > 0 || fail_model(ctx, "the model has no outputs");
}

typedef struct {
    enum { UNSEEN, OPEN, MEASURED } state;
    size_t height; /* how deep the calls below it nest */
    bool has_effects;
} nesting;

static bool measure_calls(op_ctx *ctx, graph *g, size_t depth, nesting *by_graph)
{
    nesting *own = &by_graph[g->index];
    if (own->state == OPEN)
        return fail_model(ctx, "subgraph %zu calls itself", g->index);
    if (!check_depth(ctx, depth + own->height))
        return false;
    if (own->state == MEASURED)
        return true;
    own->state = OPEN;
    for (graph_node *node = g->nodes; node < g->nodes + g->node_count; node++) {
        node->has_effects |= node->op && (node->op->versions->traits & OP_HAS_EFFECTS);
        for (size_t i = 0; i < node->subgraph_count; i++) {
            const nesting *callee = &by_graph[node->subgraphs[i]];
            if (!measure_calls(ctx, g->module->graphs[node->subgraphs[i]], depth + 1, by_graph))
                return false;
            own->height = callee->height < own->height ? own->height : callee->height + 1;
            node->has_effects |= callee->has_effects;
        }
        own->has_effects |= node->has_effects;
    }
    own->state = MEASURED;
    return true;
}

static bool list_nodes(op_ctx *ctx, graph_module *module)
{
    module->nodes = ctx_alloc(ctx, module->node_count, sizeof(graph_node *));
    for (size_t i = 0; module->nodes && i < module->graph_count; i++) {
        const graph *g = module->graphs[i];
        for (size_t index = 0; g && index < g->node_count; index++)
            module->nodes[g->first_node + index] = &g->nodes[index];
    }
    return module->nodes != NULL;
}

bool link_module(op_ctx *ctx, graph_module *module, const char *format)
{
    size_t tensor_count = 0;
    for (size_t i = 0; i < module->graph_count; i++) {
        graph *g = module->graphs[i];
        if (!g)
            continue;
        g->format = format;
        g->module = module;
        g->index = i;
        g->first_node = module->node_count;
        module->node_count += g->node_count;
        if (!link_graph(ctx, g) || !find_passed_inputs(ctx, g))
            return false;
        g->first_tensor = tensor_count;
        tensor_count += g->tensor_count;
    }
    nesting *by_graph = ctx_zeroed(ctx, module->graph_count, sizeof *by_graph);
    return by_graph && list_nodes(ctx, module) &&
           measure_calls(ctx, module->graphs[0], 0, by_graph);
}
