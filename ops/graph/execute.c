#include "ops/graph/execute.h"

#include <string.h>

#include "ops/families/in_place.h"
#include "ops/graph/execution.h"
#include "ops/graph/invoke.h"
#include "ops/graph/late.h"
#include "ops/graph/progress.h"
#include "ops/graph/rewritten_run.h"

static bool is_node_needed(const execution *e, const graph_node *node)
{
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && e->is_needed[*t])
            return true;
    return node->has_effects;
}

/* Later steps may have been prepared for the planned shape, if there is one. */
static bool fits_plan(const graph_plan *plan, size_t t, const tensor *value)
{
    const tensor *planned = &plan->tensors[t];
    return !shape_is_known(&planned->shape) ||
           (value->dtype == planned->dtype && shape_equal(&value->shape, &planned->shape));
}

static bool can_stand_in(const graph_plan *plan, size_t t, const tensor *stand_in)
{
    return stand_in->data && fits_plan(plan, t, stand_in);
}

static bool step_over(execution *e, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    const tensor *stand_ins = e->request->stand_ins;
    if (!stand_ins || !(plan_refusal(e->plan, index) || node_is_random(node)))
        return false;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && e->is_needed[*t] && !can_stand_in(e->plan, *t, &stand_ins[*t]))
            return false;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++) {
        if (*t == NOWHERE || !can_stand_in(e->plan, *t, &stand_ins[*t]))
            continue;
        take_value(&e->result->values[*t], &stand_ins[*t]);
        take_value(&e->result->read[*t], &stand_ins[*t]);
    }
    return true;
}

/* Folding gives up the values that only other folded nodes read. A run may want one after all. */
static bool wants_value_given_up(const execution *e, const graph_node *node)
{
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && !e->plan->tensors[*t].data &&
            (e->request->keeps_all || e->request->wanted[*t] || e->last_reader[*t] != NOWHERE))
            return true;
    return false;
}

/* Marks the nodes that lead to a wanted tensor, and adds up the work that is known beforehand. */
static void find_needed(execution *e)
{
    const graph *g = e->plan->graph;
    for (size_t i = 0; i < g->tensor_count; i++)
        e->last_reader[i] = NOWHERE;
    for (size_t i = 0; i < g->state_count; i++)
        e->last_reader[g->states[i].after] = g->node_count; /* the session, after every node */
    for (size_t index = g->node_count; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        const graph_step *step = &e->plan->steps[index];
        if (!is_node_needed(e, node))
            continue;
        e->result->stepped_over[index] = step_over(e, index);
        if (e->result->stepped_over[index])
            continue;
        e->result->ran[index] = true;
        e->result->fell_back[index] = step->fell_back;
        e->executes[index] = step->kind != STEP_FOLDED || wants_value_given_up(e, node);
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++) {
            if (*t == NOWHERE)
                continue;
            e->is_needed[*t] = true;
            if (e->executes[index] && e->last_reader[*t] == NOWHERE)
                e->last_reader[*t] = index;
        }
        if (step->kind == STEP_READY)
            e->session->work += step->node.work;
    }
}

static void give_back_finished(execution *e, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    for (size_t i = 0; !e->request->keeps_all && i < node->input_count + node->output_count; i++) {
        size_t t =
            i < node->input_count ? input_of(e, index, i) : node->outputs[i - node->input_count];
        if (t != NOWHERE && !e->request->wanted[t] &&
            (e->last_reader[t] == index || e->last_reader[t] == NOWHERE))
            pool_give_back(&e->buffers, t);
    }
}

/* Gives a node's only output the buffer of an input that no later node reads, if its plan can work
 * in place. That halves what an elementwise node brings into the cache, and spares Reshape its
 * copy. */
static bool work_in_place(execution *e, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    const graph_step *step = &e->plan->steps[index];
    if (node->output_count != 1 || node->outputs[0] == NOWHERE || step->kind != STEP_READY ||
        !hides_tensors(e))
        return false;
    for (size_t i = 0; i < node->input_count - node->capture_count; i++) {
        size_t t = node->inputs[i];
        if (t != NOWHERE && e->last_reader[t] == index && !e->request->wanted[t] &&
            plan_may_overwrite(&step->node, &step->plan, i) &&
            pool_hand_over(&e->buffers, t, node->outputs[0]))
            return true;
    }
    return false;
}

static void give_back_after(execution *e, size_t first, size_t last)
{
    for (size_t index = first; index <= last; index++)
        if (e->executes[index])
            give_back_finished(e, index);
}

static void rehearse_step(execution *e, size_t index)
{
    const graph_node *node = &e->plan->graph->nodes[index];
    if (e->plan->steps[index].kind == STEP_FOLDED || work_in_place(e, index))
        return;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && shape_is_known(&e->plan->tensors[*t].shape))
            pool_reserve(&e->buffers, *t, tensor_bytes(&e->plan->tensors[*t]));
}

/* Goes through the steps whose sizes are known, so that each buffer is made at its final size. */
static void rehearse(execution *e)
{
    for (size_t index = 0; index < e->plan->graph->node_count; index++) {
        if (!e->executes[index])
            continue;
        const size_t last = chain_end(e, index);
        if (last > index)
            rehearse_chain(e, index, last);
        else
            rehearse_step(e, index);
        give_back_after(e, index, last);
        index = last;
    }
    pool_end_rehearsal(&e->buffers);
}

/* Makes a prepared step's node a copy, with this run's inputs. */
static bool borrow_node(execution *e, size_t index, op_node *node)
{
    const graph_node *own = &e->plan->graph->nodes[index];
    size_t ports = port_count(node->def->outputs);
    size_t outputs = node->output_count > ports ? node->output_count : ports;
    node->in = ctx_copy(e->ctx, node->in, node->input_count * sizeof(tensor));
    node->out = ctx_copy(e->ctx, node->out, outputs * sizeof(tensor));
    for (size_t i = 0; node->in && i < own->input_count - own->capture_count; i++)
        if (own->inputs[i] != NOWHERE)
            node->in[i].data = e->result->read[input_of(e, index, i)].data;
    return node->in && node->out;
}

/* Moves each output to a buffer of the run, along with the values that it may have already. */
static bool place_outputs(execution *e, const graph_node *own, op_node *node)
{
    for (size_t i = 0; i < own->output_count; i++) {
        if (own->outputs[i] == NOWHERE)
            continue;
        tensor *out = &node->out[i];
        void *data = pool_take(e->ctx, &e->buffers, own->outputs[i], tensor_bytes(out));
        if (!data)
            return false;
        out->data = out->data ? memcpy(data, out->data, tensor_bytes(out)) : data;
    }
    return true;
}

static bool execute_into_buffers(execution *e, size_t index, graph_step *step)
{
    if (!place_outputs(e, &e->plan->graph->nodes[index], &step->node))
        return false;
    scratch_enter(e->ctx, &e->scratch);
    bool done = fit_to_border(e, index, &step->plan) && fit_to_layouts(e, index, &step->plan) &&
                node_execute(e->ctx, &step->node, &step->plan);
    scratch_leave(e->ctx, &e->scratch);
    return done;
}

static bool check_planned_outputs(const execution *e, const graph_node *own, const op_node *node)
{
    for (size_t i = 0; i < own->output_count; i++)
        if (own->outputs[i] != NOWHERE && !fits_plan(e->plan, own->outputs[i], &node->out[i]))
            return fail(e->ctx, ERR_SHAPE, "", "%s has shape %s, but its inputs' shapes imply %s",
                        quoted(node->out[i].name).text, shape_phrase(&node->out[i].shape).text,
                        shape_phrase(&e->plan->tensors[own->outputs[i]].shape).text);
    return true;
}

/* For an operator that sizes its outputs or calls subgraphs, and so gets no buffers beforehand. */
static bool execute_freely(execution *e, size_t index, graph_step *step)
{
    call_site site = {&e->plan->graph->nodes[index], e->result->read}, *outer = e->session->caller;
    e->session->caller = &site;
    bool done = node_execute(e->ctx, &step->node, &step->plan);
    e->session->caller = outer;
    step->fell_back |= site.fell_back;
    return done;
}

/* All but the outputs comes from `side`, so that a preparation which the plan does not keep is
 * given up at once. */
static bool run_late_step(execution *e, size_t index, side_arena *side, graph_step *step)
{
    op_ctx *ctx = e->ctx;
    const graph_node *own = &e->plan->graph->nodes[index];
    side_enter(ctx, side);
    bool done = late_step(ctx, e->plan, index, e->result->read, step) &&
                ctx_check_work(ctx, e->session->work += step->node.work) &&
                borrow_node(e, index, &step->node);
    bool is_plain = done && !node_uses_session(own) && !(step->node.def->traits & OP_SIZES_OUTPUTS);
    done = done && (is_plain || execute_freely(e, index, step));
    side_leave(ctx, side);
    return done && check_planned_outputs(e, own, &step->node) &&
           (is_plain ? execute_into_buffers(e, index, step) : place_outputs(e, own, &step->node));
}

static bool run_step(execution *e, size_t index)
{
    const graph_node *own = &e->plan->graph->nodes[index];
    graph_step step = e->plan->steps[index];
    side_arena side = {0};
    bool done = step.kind == STEP_READY
                    ? borrow_node(e, index, &step.node) && execute_into_buffers(e, index, &step)
                    : run_late_step(e, index, &side, &step);
    if (done) {
        publish_outputs(own, &step.node, e->result->values);
        e->result->fell_back[index] = step.fell_back;
    }
    arena_release(&side.memory);
    return done;
}

/* Lets the observer decide what later nodes read of this one's outputs. */
static bool pass_on(execution *e, size_t index)
{
    const graph_node *own = &e->plan->graph->nodes[index];
    run_observer *observer = e->request->observer;
    if (!observer)
        return true;
    for (const size_t *t = own->outputs; t < own->outputs + own->output_count; t++)
        if (*t != NOWHERE)
            e->result->read[*t] = e->result->values[*t];
    return e->plan->steps[index].kind == STEP_FOLDED ||
           observer->after_node(observer, e->ctx, index, e->result);
}

static bool is_supplied(execution *e, size_t index)
{
    run_observer *observer = e->request->observer;
    return observer && observer->supplies && e->plan->steps[index].kind != STEP_FOLDED &&
           observer->supplies(observer, index, e->result);
}

static bool run_nodes(execution *e)
{
    const graph *g = e->plan->graph;
    for (size_t index = 0; index < g->node_count; index++) {
        count_node(e->plan, index);
        if (!e->executes[index])
            continue;
        const size_t last = chain_end(e, index);
        bool done = last > index
                        ? run_chain(e, index, last)
                        : (is_supplied(e, index) || run_step(e, index)) && pass_on(e, index);
        if (!done || !ctx_check_time(e->ctx))
            return blame_node(e->ctx, g, index);
        give_back_after(e, index, last);
        index = last;
    }
    return true;
}

static tensor *starting_values(op_ctx *ctx, const graph_plan *plan, const tensor *inputs)
{
    const graph *g = plan->graph;
    tensor *values = ctx_copy(ctx, plan->tensors, g->tensor_count * sizeof(tensor));
    for (size_t i = 0; values && i < g->input_count; i++)
        take_value(&values[g->inputs[i]], &inputs[i]);
    return values;
}

bool graph_execute_in(op_ctx *ctx, graph_session *session, const graph_plan *plan,
                      const run_request *request, graph_result *result)
{
    if (plan->rewritten)
        return execute_rewritten(ctx, session, plan, request, result);
    const graph *g = plan->graph;
    *result = (graph_result){.values = starting_values(ctx, plan, request->inputs),
                             .ran = ctx_zeroed(ctx, g->node_count, sizeof(bool)),
                             .fell_back = ctx_zeroed(ctx, g->node_count, sizeof(bool)),
                             .stepped_over = ctx_zeroed(ctx, g->node_count, sizeof(bool))};
    if (!result->values || !session_load_states(ctx, session, g, result->values))
        return false;
    result->read = request->observer
                       ? ctx_copy(ctx, result->values, g->tensor_count * sizeof(tensor))
                       : result->values;
    execution e = {ctx,
                   session,
                   plan,
                   request,
                   result,
                   .is_needed = ctx_copy(ctx, request->wanted, g->tensor_count * sizeof(bool)),
                   .executes = ctx_zeroed(ctx, g->node_count, sizeof(bool)),
                   .last_reader = ctx_alloc(ctx, g->tensor_count, sizeof(size_t)),
                   .replacements = ctx_alloc(ctx, g->node_count, sizeof(size_t))};
    if (!pool_start(ctx, &e.buffers, g->tensor_count) || !ctx_check_memory(ctx))
        return false;
    find_needed(&e);
    absorb_borders(&e);
    const node_refusal *refusals = plan->module->refusals;
    if ((refusals && !graph_check_support(ctx, g, refusals, result->ran)) ||
        !ctx_check_work(ctx, session->work) || !choose_layouts(&e))
        return false;
    rehearse(&e);
    bool done = run_nodes(&e) && session_save_states(ctx, session, g, result->values);
    scratch_release(&e.scratch);
    return done;
}

bool graph_execute(op_ctx *ctx, const graph_plan *plan, const run_request *request,
                   graph_result *result)
{
    graph_session session;
    bool done =
        session_open(ctx, plan, &session) && graph_execute_in(ctx, &session, plan, request, result);
    session_close(ctx, &session);
    return done;
}
