#include "ops/graph/invoke.h"

#include <string.h>

#include "ops/graph/execute.h"
#include "ops/graph/scratch.h"

/* What starting a graph, and each of its nodes, counts as. It lets the limit on work end a loop of
 * tiny nodes about as soon as one of large nodes. */
enum { WORK_TO_START = 10000 };

bool session_count_calls(op_ctx *ctx, graph_session *session, const graph *g, size_t count)
{
    session->work += WORK_TO_START * (double)count * (double)(g->node_count + 1);
    return ctx_check_time(ctx) && ctx_check_work(ctx, session->work);
}

bool make_first_value(op_ctx *ctx, tensor *t)
{
    if (!tensor_is_present(t))
        return true;
    if (!tensor_allocate(ctx, t))
        return false;
    bool has_zero_point = t->dtype == DT_I8 && tensor_is_quantized(t);
    memset(t->data, has_zero_point ? tensor_zero_point(t) : 0, tensor_bytes(t));
    return true;
}

bool session_load_states(op_ctx *ctx, const graph_session *session, const graph *g, tensor *values)
{
    const held_tensor *saved = session->states[g->index];
    for (size_t i = 0; i < g->state_count; i++) {
        tensor *before = &values[g->states[i].before];
        if (saved)
            take_value(before, &saved[i].tensor);
        else if (!make_first_value(ctx, before))
            return false;
    }
    return true;
}

bool session_save_states(op_ctx *ctx, graph_session *session, const graph *g, const tensor *values)
{
    if (g->state_count == 0)
        return true;
    op_ctx lasting = {.arena = &session->memory};
    held_tensor **saved = &session->states[g->index];
    *saved = *saved ? *saved : ctx_zeroed(&lasting, g->state_count, sizeof **saved);
    bool done = *saved != NULL;
    for (size_t i = 0; done && i < g->state_count; i++) {
        const tensor *value = &values[g->states[i].after];
        done = !value->data || hold_tensor(&lasting, &(*saved)[i], value);
    }
    if (!done)
        ctx->error = lasting.error;
    return done;
}

bool check_calls(op_ctx *ctx, const graph_node *node, size_t subgraph)
{
    for (size_t i = 0; i < node->subgraph_count; i++)
        if (node->subgraphs[i] == subgraph)
            return true;
    return fail(ctx, ERR_MODEL, "/model", "subgraph %zu is not this node's", subgraph);
}

static bool run_subgraph(op_ctx *ctx, graph_session *session, const graph_plan *plan,
                         const held_tensor *given, graph_result *result)
{
    const graph *g = plan->graph;
    call_site *caller = session->caller;
    size_t own_inputs = g->input_count - g->capture_count;
    tensor *inputs = ctx_alloc(ctx, g->input_count, sizeof *inputs);
    const bool *wanted = tensor_mask(ctx, g, g->outputs, g->output_count);
    if (!inputs || !wanted)
        return false;
    for (size_t i = 0; i < g->input_count; i++)
        inputs[i] = i < own_inputs ? given[i].tensor : caller->tensors[g->captures[i - own_inputs]];
    if (!graph_execute_in(ctx, session, plan, &(run_request){inputs, wanted}, result))
        return false;
    for (size_t i = 0; i < g->node_count; i++)
        caller->fell_back |= result->fell_back[i];
    return true;
}

/* An input that a loop only passes on, and never had to copy, need not be copied now. */
static bool is_passed_on(const graph *g, size_t position, const held_tensor *inputs)
{
    size_t input = g->passed_inputs[position];
    return input != NOWHERE && inputs[input].tensor.data != inputs[input].storage;
}

static bool hand_over(op_ctx *ctx, const graph *g, const graph_result *result,
                      const held_tensor *inputs, held_tensor *outputs)
{
    for (size_t i = 0; i < g->output_count; i++) {
        const tensor *value = &result->values[g->outputs[i]];
        if (!value->data)
            return fail(ctx, ERR_UNSUPPORTED, "/model", "%s has no values that opserve can give",
                        quoted(value->name).text);
        if (is_passed_on(g, i, inputs))
            outputs[i].tensor = *value;
        else if (!hold_tensor(ctx, &outputs[i], value))
            return false;
    }
    return true;
}

/* Each level would add to the message until the cause fell off its end, so only the innermost
 * subgraph and the main graph are named. */
static bool tell_failure(op_ctx *ctx, graph_session *session)
{
    if (session->failure.code == ERR_NONE) {
        error_prefix(ctx, "in a subgraph");
        session->failure = ctx->error;
    }
    ctx->error = session->failure;
    return false;
}

static bool invoke(op_ctx *ctx, size_t subgraph, const held_tensor *inputs, held_tensor *outputs)
{
    graph_session *session = (graph_session *)ctx->session;
    if (!check_calls(ctx, session->caller->node, subgraph))
        return false;
    const graph_plan *plan = &session->plans->graphs[subgraph];
    if (!session_count_calls(ctx, session, plan->graph, 1))
        return false;
    graph_result result;
    side_arena side;
    side_enter(ctx, &side);
    bool done = run_subgraph(ctx, session, plan, inputs, &result);
    side_leave(ctx, &side);
    done = done && hand_over(ctx, plan->graph, &result, inputs, outputs);
    arena_release(&side.memory);
    return done || tell_failure(ctx, session);
}

bool session_open(op_ctx *ctx, const graph_plan *plan, graph_session *session)
{
    const graph_module *module = plan->graph->module;
    *session = (graph_session){
        .lent = {.subgraphs = module->outlines,
                 .subgraph_count = module->graph_count,
                 .invoke = invoke,
                 .was_called_once = ctx_zeroed(ctx, module->graph_count, sizeof(bool)),
                 .memory = &session->memory},
        .plans = plan->module,
        .states = ctx_zeroed(ctx, module->graph_count, sizeof(held_tensor *)),
    };
    arena_init_within(&session->memory, ctx->arena);
    ctx->session = &session->lent;
    return session->lent.was_called_once && session->states;
}

void session_close(op_ctx *ctx, graph_session *session)
{
    ctx->session = NULL;
    arena_release(&session->memory);
}
