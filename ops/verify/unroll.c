/* Goes through the module as a run does, and writes down each node that it meets. An operator that
 * calls subgraphs or touches variables really executes, in a session whose `invoke` leads back
 * here. The values that it passes on keep their origins, and so tell how the turns are connected.
 */
#include "ops/verify/unroll.h"

#include <string.h>

#include "ops/graph/invoke.h"
#include "ops/graph/scratch.h"
#include "ops/verify/unrolled_graph.h"

/* What the runs of one graph have in common. */
typedef struct {
    /* By tensor: as declared, but with an origin and a value if it is the same in every run. */
    tensor *fixed;
    tensor *states; /* by state: its value after the last run */
} graph_memory;

/* One run of one graph. */
typedef struct {
    const graph *graph;
    tensor *values; /* by tensor; without data if its node could not run */
    size_t turn;    /* NOWHERE for the main graph */
    size_t node;    /* the one that is being unrolled */
} frame;

typedef struct {
    op_session session; /* first, so that an operator's call finds the rest */
    op_ctx *ctx;
    graph_writer writer;
    const op_arithmetic *arithmetics;
    unrolled_run *run;
    graph_memory *memories; /* by graph */
    bool needs_values;      /* some operator uses the session */
    size_t step;
    bool has_steps;
    frame *current;
    double work;
    op_error lack; /* why the last node that had its inputs gave no values */
    size_t lack_count;
} unroller;

static node_moment moment_in(const unroller *u, const frame *f)
{
    return (node_moment){f->graph->first_node + f->node, u->has_steps ? u->step : NOWHERE, f->turn};
}

static bool declare(unroller *u, frame *f, size_t t)
{
    const graph *g = f->graph;
    return write_tensor(&u->writer, &g->tensors[t], g->first_tensor + t, &f->values[t]);
}

static bool keep_value(unroller *u, const tensor *value, tensor *kept)
{
    take_value(kept, value);
    kept->data = copy_into(u->ctx, u->writer.passing, value->data, tensor_bytes(value));
    return kept->data != NULL;
}

/* Makes tensor `t` of the frame a copy of a value that `caller` passes on. */
static bool link_value(unroller *u, const graph_node *caller, node_moment moment,
                       const op_arithmetic *arithmetic, tensor value, frame *f, size_t t)
{
    const op_call call = {.arithmetic = *arithmetic, .inputs = &value, .input_count = 1};
    return keep_value(u, &value, &f->values[t]) && declare(u, f, t) &&
           write_link(&u->writer, caller, moment, "onnx.Identity", &call, &f->values[t]);
}

static bool record(op_ctx *ctx, const char *op, const op_call *call, tensor *value)
{
    unroller *u = (unroller *)ctx->session;
    const frame *f = u->current;
    const graph_tensor unnamed = {{.name = "(passed on)", .path = "/model"}};
    node_moment moment = moment_in(u, f);
    moment.link = OTHER_LINK;
    return write_tensor(&u->writer, &unnamed, NOWHERE, value) &&
           write_link(&u->writer, &f->graph->nodes[f->node], moment, op, call, value);
}

/* A state that is left out in the first step has no datatype, and needs no values. */
static bool has_values(const frame *f, const graph_node *node)
{
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        if (*t != NOWHERE && !f->values[*t].data && f->values[*t].origin > 0)
            return false;
    return true;
}

static bool execute_node(unroller *u, const frame *f, graph_step *step)
{
    op_ctx *ctx = u->ctx;
    const graph *g = f->graph;
    const graph_node *node = &g->nodes[f->node];
    *step = (graph_step){.arithmetic = u->arithmetics[g->first_node + f->node]};
    if (node->problem)
        return fail(ctx, node->problem_code, "/model", "%s", node->problem);
    op_call call;
    return graph_call(ctx, g, f->node, f->values, &step->arithmetic, &call) &&
           step_prepare(ctx, node, &call, step) &&
           ctx_check_work(ctx, u->work += step->node.work) &&
           node_execute(ctx, &step->node, &step->plan);
}

static void note_lack(unroller *u, const frame *f)
{
    op_ctx *ctx = u->ctx;
    const node_moment moment = moment_in(u, f);
    error_set(ctx, ctx->error.code == ERR_UNSUPPORTED ? ERR_UNSUPPORTED : ERR_MODEL, "/model", NULL,
              "node %zu (%s)%s cannot run: %s", moment.node, f->graph->nodes[f->node].op_name,
              moment_phrase(moment).text, ctx->error.message);
    u->lack = ctx->error;
    u->lack_count++;
}

static bool refuse_for_lack(const unroller *u)
{
    if (u->lack_count == 0)
        return fail(u->ctx, ERR_UNSUPPORTED, "/model",
                    "a subgraph gives a tensor that has no values");
    u->ctx->error = u->lack;
    return false;
}

static bool write_with_outputs(unroller *u, frame *f, const graph_node *node)
{
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && !declare(u, f, *t))
            return false;
    const node_moment moment = moment_in(u, f);
    return write_node(&u->writer, node, moment, &u->arithmetics[moment.node], f->values);
}

static bool unroll_plain_node(unroller *u, frame *f)
{
    const graph_node *node = &f->graph->nodes[f->node];
    if (!u->needs_values || !(node->problem || has_values(f, node)))
        return write_with_outputs(u, f, node);
    graph_step step;
    if (!execute_node(u, f, &step)) {
        if (ctx_is_exhausted(u->ctx))
            return false;
        note_lack(u, f);
        return write_with_outputs(u, f, node);
    }
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i] != NOWHERE &&
            !keep_value(u, &step.node.out[i], &f->values[node->outputs[i]]))
            return false;
    return write_with_outputs(u, f, node);
}

/* It stays as a node that cannot run, which matters only if a wanted tensor needs it. */
static bool leave_unrun(unroller *u, frame *f)
{
    graph_node node = f->graph->nodes[f->node];
    if (node.has_effects || u->lack_count == 0)
        return refuse_for_lack(u);
    node.problem = copy_into(u->ctx, u->writer.lasting, u->lack.message, sizeof u->lack.message);
    node.problem_code = u->lack.code;
    return node.problem && write_with_outputs(u, f, &node);
}

static bool unroll_session_node(unroller *u, frame *f)
{
    const graph_node *node = &f->graph->nodes[f->node];
    if (!node->problem && !has_values(f, node))
        return leave_unrun(u, f);
    graph_step step;
    const size_t earlier_lacks = u->lack_count;
    if (!execute_node(u, f, &step)) {
        if (ctx_is_exhausted(u->ctx))
            return false;
        if (u->lack_count == earlier_lacks) /* or else a node of its subgraph is to blame */
            note_lack(u, f);
        return leave_unrun(u, f);
    }
    node_moment moment = moment_in(u, f);
    moment.link = OTHER_LINK;
    /* If the node fell back, its links will too, and so the reply tells of it. */
    const op_arithmetic arithmetic =
        step.fell_back ? u->arithmetics[moment.node] : (op_arithmetic){0};
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i] != NOWHERE &&
            !link_value(u, node, moment, &arithmetic, step.node.out[i], f, node->outputs[i]))
            return false;
    return true;
}

static bool is_same_in_every_run(const graph_node *node, const tensor *fixed)
{
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        if (*t != NOWHERE && fixed[*t].origin == 0)
            return false;
    return !node_uses_session(node) && !node_is_random(node) && !node->has_effects;
}

/* A node that reads only constants, such as one that dequantizes weights, is written once. */
static bool unroll_node(unroller *u, frame *f, bool is_first_run)
{
    const graph_node *node = &f->graph->nodes[f->node];
    tensor *fixed = u->memories[f->graph->index].fixed;
    const bool is_fixed = is_same_in_every_run(node, fixed);
    if (is_fixed && !is_first_run)
        return true;
    arena_mark before = u->ctx->arena->top;
    if (!(node_uses_session(node) ? unroll_session_node : unroll_plain_node)(u, f))
        return false;
    arena_rewind(u->ctx->arena, before);
    for (const size_t *t = node->outputs; is_fixed && t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE)
            fixed[*t] = f->values[*t];
    return ctx_check_time(u->ctx);
}

static bool write_first_state(unroller *u, tensor *state)
{
    if (!tensor_is_present(state))
        return true;
    return make_first_value(u->ctx, state) && write_constant(&u->writer, state) &&
           keep_value(u, state, state);
}

/* Writes the graph's constants, and its states as they are at first. */
static bool start_memory(unroller *u, const graph *g, graph_memory *memory)
{
    op_ctx *ctx = u->ctx;
    memory->fixed = alloc_from(ctx, u->writer.passing, g->tensor_count, sizeof(tensor));
    memory->states = alloc_from(ctx, u->writer.passing, g->state_count, sizeof(tensor));
    bool *is_state = ctx_zeroed(ctx, g->tensor_count, sizeof *is_state);
    if (!memory->fixed || !memory->states || !is_state)
        return false;
    for (size_t i = 0; i < g->state_count; i++) {
        const graph_tensor *before = &g->tensors[g->states[i].before];
        is_state[g->states[i].before] = true;
        memory->states[i] = before->tensor;
        if (!before->lack && !write_first_state(u, &memory->states[i]))
            return false;
        if (memory->states[i].origin > 0)
            u->writer.tensors[index_of_value(&memory->states[i])].tensor.quant =
                before->tensor.quant;
    }
    frame constants = {g, memory->fixed};
    for (size_t t = 0; t < g->tensor_count; t++) {
        const graph_tensor *own = &g->tensors[t];
        memory->fixed[t] = own->tensor;
        memory->fixed[t].origin = 0;
        if (own->producer == NOWHERE && own->input_position == NOWHERE && !is_state[t] &&
            !declare(u, &constants, t))
            return false;
    }
    return true;
}

static bool start_frame(unroller *u, const graph *g, frame *f)
{
    graph_memory *memory = &u->memories[g->index];
    if (!memory->fixed && !start_memory(u, g, memory))
        return false;
    const turn_list *earlier = &u->run->by_graph[g->index];
    const graph_turn *last = earlier->count > 0 ? &earlier->turns[earlier->count - 1] : NULL;
    const size_t turn = last && last->step == u->step ? last->turn + 1 : 0;
    *f = (frame){g, ctx_copy(u->ctx, memory->fixed, g->tensor_count * sizeof(tensor)),
                 g->index == 0 ? NOWHERE : turn};
    for (size_t i = 0; f->values && i < g->state_count; i++) {
        tensor *before = &f->values[g->states[i].before];
        take_value(before, &memory->states[i]);
        before->origin = memory->states[i].origin;
    }
    return f->values != NULL;
}

static bool list_turn(unroller *u, const frame *f)
{
    const graph *g = f->graph;
    turn_list *list = &u->run->by_graph[g->index];
    if (list->count == list->room) {
        const size_t room = 2 * list->room + 1;
        graph_turn *larger = alloc_from(u->ctx, u->writer.lasting, room, sizeof *larger);
        if (!larger)
            return false;
        for (size_t i = 0; i < list->count; i++)
            larger[i] = list->turns[i];
        list->turns = larger;
        list->room = room;
    }
    size_t *tensors = alloc_from(u->ctx, u->writer.lasting, g->tensor_count, sizeof *tensors);
    if (!tensors)
        return false;
    for (size_t t = 0; t < g->tensor_count; t++)
        tensors[t] = index_of_value(&f->values[t]);
    list->turns[list->count++] = (graph_turn){u->step, g->index == 0 ? 0 : f->turn, tensors};
    return true;
}

/* The frame has its inputs. */
static bool unroll_frame(unroller *u, frame *f)
{
    const graph *g = f->graph;
    const bool is_first_run = u->run->by_graph[g->index].count == 0;
    frame *outer = u->current;
    u->current = f;
    bool done = true;
    for (f->node = 0; done && f->node < g->node_count; f->node++)
        done = unroll_node(u, f, is_first_run);
    u->current = outer;
    for (size_t i = 0; done && i < g->state_count; i++)
        u->memories[g->index].states[i] = f->values[g->states[i].after];
    return done && list_turn(u, f);
}

static bool pass_to_subgraph(unroller *u, const held_tensor *inputs, frame *f)
{
    const frame *outer = u->current;
    const graph *g = f->graph;
    const size_t own_inputs = g->input_count - g->capture_count;
    node_moment moment = moment_in(u, outer);
    moment.turn = f->turn;
    moment.link = LINK_TO_SUBGRAPH;
    for (size_t i = 0; i < own_inputs; i++)
        if (!link_value(u, &outer->graph->nodes[outer->node], moment, &(op_arithmetic){0},
                        inputs[i].tensor, f, g->inputs[i]))
            return false;
    for (size_t i = 0; i < g->capture_count; i++) {
        const size_t t = g->inputs[own_inputs + i];
        f->values[t] = outer->values[g->captures[i]];
        if (u->memories[outer->graph->index].fixed[g->captures[i]].origin > 0)
            u->memories[g->index].fixed[t] = f->values[t];
    }
    return true;
}

static bool invoke(op_ctx *ctx, size_t subgraph, const held_tensor *inputs, held_tensor *outputs)
{
    unroller *u = (unroller *)ctx->session;
    const frame *outer = u->current;
    if (!check_calls(ctx, &outer->graph->nodes[outer->node], subgraph))
        return false;
    const graph *g = outer->graph->module->graphs[subgraph];
    frame f;
    side_arena side;
    side_enter(ctx, &side);
    bool done = start_frame(u, g, &f) && pass_to_subgraph(u, inputs, &f) && unroll_frame(u, &f);
    side_leave(ctx, &side);
    for (size_t i = 0; done && i < g->output_count; i++) {
        const tensor *value = &f.values[g->outputs[i]];
        done = value->data ? hold_tensor(ctx, &outputs[i], value) : refuse_for_lack(u);
    }
    arena_release(&side.memory);
    return done && ctx_check_time(ctx);
}

static bool unroll_step(unroller *u, const graph *g, const tensor *inputs)
{
    arena_mark before = u->ctx->arena->top;
    frame f;
    if (!start_frame(u, g, &f))
        return false;
    for (size_t i = 0; i < g->input_count; i++) {
        tensor *own = &u->run->inputs[u->step * g->input_count + i];
        *own = inputs[i];
        own->data = (char *)own->data + u->step * tensor_bytes(own);
        take_value(&f.values[g->inputs[i]], own);
        if (!declare(u, &f, g->inputs[i]))
            return false;
    }
    bool done = unroll_frame(u, &f);
    arena_rewind(u->ctx->arena, before);
    return done && ctx_check_time(u->ctx);
}

static bool uses_session(const graph_module *module)
{
    for (size_t i = 0; i < module->node_count; i++)
        if (node_uses_session(module->nodes[i]))
            return true;
    return false;
}

bool graph_unroll(op_ctx *ctx, const graph *g, const tensor *inputs,
                  const op_arithmetic *arithmetics, size_t steps, unrolled_run *run)
{
    const graph_module *module = g->module;
    const size_t step_count = steps > 0 ? steps : 1;
    *run = (unrolled_run){.inputs = ctx_alloc(ctx, step_count, g->input_count * sizeof(tensor)),
                          .by_graph = ctx_zeroed(ctx, module->graph_count, sizeof(turn_list))};
    arena passing;
    arena_init_within(&passing, ctx->arena);
    unroller u = {
        .session = {.subgraphs = module->outlines,
                    .subgraph_count = module->graph_count,
                    .invoke = invoke,
                    .record = record,
                    .was_called_once = ctx_zeroed(ctx, module->graph_count, sizeof(bool)),
                    .memory = &passing},
        .ctx = ctx,
        .writer = {ctx, ctx->arena, &passing},
        .arithmetics = arithmetics,
        .run = run,
        .memories = ctx_zeroed(ctx, module->graph_count, sizeof(graph_memory)),
        .needs_values = uses_session(module),
        .has_steps = steps > 0,
    };
    bool done = ctx_check_memory(ctx);
    side_arena scratch;
    side_enter(ctx, &scratch);
    ctx->session = &u.session;
    for (; done && u.step < step_count; u.step++)
        done = unroll_step(&u, g, inputs);
    ctx->session = NULL;
    side_leave(ctx, &scratch);
    arena_release(&scratch.memory);
    done = done && finish_graph(&u.writer, g, run);
    arena_release(&passing);
    return done;
}
