/* An operator with state is a pure one: it reads the old state, and writes the new as an output
 * that the file does not list. The file's variable tensor becomes the last such output, since that
 * is what the runtime holds there after a step, and each earlier value gets a tensor of its own. */
#include <string.h>

#include "ops/graph/readers.h"
#include "ops/graph/step.h"

/* The position of the first port from `from` on that holds state, or NOWHERE. */
static size_t next_state_port(const port_def *ports, size_t from)
{
    for (size_t i = from; i < port_count(ports); i++)
        if (ports[i].flags & PORT_STATE)
            return i;
    return NOWHERE;
}

static size_t count_state_ports(const graph *g)
{
    size_t count = 0;
    for (const graph_node *node = g->nodes; node < g->nodes + g->node_count; node++)
        for (const port_def *port = node->op ? node_version(node)->inputs : NULL;
             port && port->name; port++)
            count += (port->flags & PORT_STATE) != 0;
    return count;
}

/* Lengthens a node's list, if need be, with tensors that are left out. NULL on failure. */
static size_t *place_at(op_ctx *ctx, size_t **list, size_t *count, size_t position)
{
    if (position >= *count) {
        size_t *longer = ctx_alloc(ctx, position + 1, sizeof *longer);
        if (!longer)
            return NULL;
        for (size_t i = 0; i <= position; i++)
            longer[i] = i < *count ? (*list)[i] : NOWHERE;
        *list = longer;
        *count = position + 1;
    }
    return &(*list)[position];
}

typedef struct {
    op_ctx *ctx;
    graph *g;
    size_t *earliest; /* by tensor: the earliest value of that variable that has a tensor so far */
} unrolling;

/* The graph has room for it. */
static size_t add_variable(unrolling *u, graph_tensor like, const char *name)
{
    size_t index = u->g->tensor_count++;
    like.tensor.name = name;
    like.signature_name = NULL;
    like.is_variable = true;
    u->g->tensors[index] = like;
    return u->earliest[index] = index;
}

/* A state that the file leaves out gets a variable here, which holds nothing in the first step. */
static bool unroll_port(unrolling *u, size_t index, size_t input_port, size_t output_port)
{
    op_ctx *ctx = u->ctx;
    graph *g = u->g;
    graph_node *node = &g->nodes[index];
    size_t *input = place_at(ctx, &node->inputs, &node->input_count, input_port);
    size_t *output = place_at(ctx, &node->outputs, &node->output_count, output_port);
    if (!input || !output)
        return false;
    if (*output != NOWHERE || (*input != NOWHERE && !g->tensors[*input].is_variable))
        return set_problem(ctx, node, ERR_MODEL, "its state is not a variable tensor");
    const graph_tensor hidden = {.tensor = {.path = "/model", .shape.rank = RANK_UNKNOWN}};
    size_t variable = *input;
    if (variable == NOWHERE)
        variable = add_variable(u, hidden, ctx_printf(ctx, "state#%zu", g->tensor_count));
    if (!ctx_check_memory(ctx))
        return false;
    *output = u->earliest[variable];
    const char *name = ctx_printf(ctx, "%s#before-%zu", graph_tensor_name(g, variable), index);
    *input = u->earliest[variable] = add_variable(u, g->tensors[variable], name);
    node->has_effects = true;
    return name != NULL;
}

/* A node may compute what a later one overwrites as its state. No step then inherits that. */
static void redirect_outputs(unrolling *u, graph_node *node)
{
    for (size_t *at = node->outputs; at < node->outputs + node->output_count; at++) {
        const size_t last = *at;
        if (last == NOWHERE)
            continue;
        *at = u->earliest[last];
        u->earliest[last] = last;
    }
}

static bool unroll_node(unrolling *u, size_t index)
{
    graph_node *node = &u->g->nodes[index];
    redirect_outputs(u, node);
    const op_def *def = node->op ? node_version(node) : NULL;
    size_t input = def ? next_state_port(def->inputs, 0) : NOWHERE;
    size_t output = def ? next_state_port(def->outputs, 0) : NOWHERE;
    for (; input != NOWHERE && output != NOWHERE; input = next_state_port(def->inputs, input + 1)) {
        if (!unroll_port(u, index, input, output))
            return false;
        output = next_state_port(def->outputs, output + 1);
    }
    for (size_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] != NOWHERE)
            node->inputs[i] = u->earliest[node->inputs[i]];
    return true;
}

/* A variable that is also an input starts each step from what the caller gives. */
static void redirect_inputs(unrolling *u)
{
    graph *g = u->g;
    for (size_t i = 0; i < g->input_count; i++) {
        const size_t last = g->inputs[i], first = u->earliest[last];
        if (first == last)
            continue;
        /* The caller knows the input by the variable's names. */
        const graph_tensor variable = g->tensors[last];
        g->tensors[last].tensor.name = ctx_printf(u->ctx, "%s#after", variable.tensor.name);
        g->tensors[last].signature_name = NULL;
        g->tensors[first] = variable;
        g->inputs[i] = first;
        u->earliest[last] = last;
    }
}

static bool list_states(unrolling *u)
{
    graph *g = u->g;
    for (size_t last = 0; last < g->tensor_count; last++) {
        graph_tensor *t = &g->tensors[last];
        if (u->earliest[last] == last)
            continue;
        const tensor *declared = &t->tensor;
        if (tensor_is_present(declared) && !t->lack && !shape_is_known(&declared->shape))
            return fail_model(u->ctx, "the variable %s has no fixed shape",
                              quoted(declared->name).text);
        g->states[g->state_count++] = (graph_state){u->earliest[last], last};
    }
    return true;
}

bool unroll_states(op_ctx *ctx, graph *g)
{
    size_t ports = count_state_ports(g), room = g->tensor_count + 2 * ports;
    if (ports == 0)
        return true;
    graph_tensor *tensors = ctx_alloc(ctx, room, sizeof *tensors);
    unrolling u = {ctx, g, ctx_alloc(ctx, room, sizeof(size_t))};
    g->states = ctx_alloc(ctx, ports, sizeof *g->states);
    if (!tensors || !u.earliest || !g->states)
        return false;
    g->tensors = memcpy(tensors, g->tensors, g->tensor_count * sizeof *tensors);
    for (size_t t = 0; t < g->tensor_count; t++)
        u.earliest[t] = t;
    for (size_t index = g->node_count; index-- > 0;)
        if (!unroll_node(&u, index))
            return false;
    redirect_inputs(&u);
    return ctx_check_memory(ctx) && list_states(&u) && index_names(ctx, g);
}
