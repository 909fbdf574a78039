#include "ops/graph/plan.h"

#include <string.h>

#include "ops/graph/fold.h"
#include "ops/graph/rewrite.h"
#include "ops/graph/scratch.h"

typedef struct {
    op_ctx *ctx;
    op_ctx passing; /* for what the finished plan does not need */
    const op_arithmetic *arithmetics;
    module_plan *module;
    double folded_work;
    bool has_late_steps;
    const bool *exposed;
    module_outline as_declared; /* only if an arithmetic rewrites graphs */
} planner;

/* What the file declares of a late step's outputs is no promise, so nothing is planned on it. */
static void forget_shapes(const size_t *indexes, size_t count, tensor *tensors)
{
    for (size_t i = 0; i < count; i++)
        if (indexes[i] != NOWHERE)
            tensors[indexes[i]].shape.rank = RANK_UNKNOWN;
}

static bool is_fully_typed(const tensor *t)
{
    return tensor_is_present(t) && !tensor_is_container(t) && shape_is_known(&t->shape);
}

static bool make_ready(op_ctx *ctx, graph_plan *plan, size_t index)
{
    const graph_node *node = &plan->graph->nodes[index];
    graph_step step = plan->steps[index];
    op_call call;
    ctx->packings = &plan->module->packed;
    bool is_ready = graph_call(ctx, plan->graph, index, plan->tensors, &step.arithmetic, &call) &&
                    step_prepare(ctx, node, &call, &step);
    ctx->packings = NULL;
    if (is_ready) {
        step.kind = STEP_READY;
        plan->steps[index] = step;
        publish_outputs(node, &step.node, plan->tensors);
    }
    return is_ready;
}

/* A step may be late only for the sake of a zero point or a bound. Its outputs then have shapes
 * that later steps can be prepared for. */
static void foresee_outputs(planner *p, graph_plan *plan, size_t index)
{
    const graph_node *node = &plan->graph->nodes[index];
    if (node->problem || node_uses_session(node) || (node_version(node)->traits & OP_SIZES_OUTPUTS))
        return;
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        if (*t != NOWHERE && !is_fully_typed(&plan->tensors[*t]))
            return;
    op_ctx trial = p->passing;
    arena_mark before = trial.arena->top;
    graph_step step = plan->steps[index];
    op_call call;
    bool is_known =
        graph_call(&trial, plan->graph, index, plan->tensors, &step.arithmetic, &call) &&
        step_infer(&trial, node, &call, &step);
    for (size_t i = 0; is_known && i < node->output_count; i++)
        is_known = node->outputs[i] == NOWHERE || is_fully_typed(&step.node.out[i]);
    if (is_known)
        publish_outputs(node, &step.node, plan->tensors);
    arena_rewind(trial.arena, before);
}

/* A node that is refused stays a late step. */
static bool plan_needed_node(planner *p, folding *f, size_t index)
{
    op_ctx *ctx = p->ctx;
    knowledge known = knowledge_of(&f->plan->graph->nodes[index], f->plan->tensors);
    if (known == KNOWS_VALUES && f->plan->steps[index].stays_unfolded)
        known = KNOWS_SHAPES;
    if (known == KNOWS_VALUES && fold_node(ctx, f, index, &p->folded_work))
        return true;
    if (!ctx_check_memory(ctx) || !ctx_check_work(ctx, p->folded_work) ||
        !keep_folded_inputs(ctx, f, index))
        return false;
    if (known == KNOWS_SHAPES)
        make_ready(ctx, f->plan, index);
    return true;
}

static bool plan_graph(planner *p, const graph *g, tensor *tensors, const bool *wanted);

/* Its own inputs may have another shape at each call. What it captures, it takes as planned. */
static bool plan_subgraph(planner *p, const graph *sub, const tensor *outer, bool is_needed)
{
    if (p->module->graphs[sub->index].graph)
        return true;
    tensor *tensors = declared_tensors(p->ctx, sub);
    const bool *wanted = tensor_mask(p->ctx, sub, sub->outputs, is_needed ? sub->output_count : 0);
    if (!tensors || !wanted)
        return false;
    size_t own_inputs = sub->input_count - sub->capture_count;
    forget_shapes(sub->inputs, own_inputs, tensors);
    for (size_t i = 0; i < sub->capture_count; i++) {
        const tensor *captured = &outer[sub->captures[i]];
        tensor *in = &tensors[sub->inputs[own_inputs + i]];
        take_value(in, captured);
        in->is_weight = captured->is_weight;
        in->data = captured->is_weight ? captured->data : NULL;
    }
    return plan_graph(p, sub, tensors, wanted);
}

/* `plan` comes with its graph, its tensors, what is wanted, and late steps. */
static bool plan_nodes(planner *p, graph_plan *plan)
{
    op_ctx *ctx = p->ctx;
    const graph *g = plan->graph;
    plan->variants = ctx_zeroed(ctx, g->node_count, sizeof *plan->variants);
    plan->module = p->module;
    const bool *needed = graph_needed_nodes(&p->passing, g, plan->wanted);
    folding f;
    if (!needed || !folding_start(&p->passing, &f, plan, needed)) {
        ctx->error = p->passing.error;
        return false;
    }
    if (!plan->variants)
        return false;
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        if (needed[index] && !plan_needed_node(p, &f, index))
            return false;
        for (size_t i = 0; i < node->subgraph_count; i++) {
            const graph *sub = g->module->graphs[node->subgraphs[i]];
            if (!plan_subgraph(p, sub, plan->tensors, needed[index]))
                return false;
        }
        if (plan->steps[index].kind == STEP_LATE) {
            p->has_late_steps = true;
            forget_shapes(node->outputs, node->output_count, plan->tensors);
            if (needed[index] && knowledge_of(node, plan->tensors) == KNOWS_TOO_LITTLE)
                foresee_outputs(p, plan, index);
        }
        if (!ctx_check_memory(ctx) || !ctx_check_time(ctx))
            return false;
    }
    return true;
}

/* Whether a node of the file gives constants, even if its runtime computes them in every run. */
static bool gives_constants(const graph_plan *plan, const graph_node *node)
{
    const graph_plan *inner = plan->rewritten;
    if (node->problem || node_uses_session(node) || node_is_random(node))
        return false;
    if (inner->steps[inner->graph->tensors[node->outputs[0]].producer].kind == STEP_FOLDED)
        return true;
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++) {
        size_t writer = *t == NOWHERE ? NOWHERE : plan->graph->tensors[*t].producer;
        bool is_constant = writer == NOWHERE ? *t == NOWHERE || plan->tensors[*t].data
                                             : plan->steps[writer].kind == STEP_FOLDED;
        if (!is_constant)
            return false;
    }
    return true;
}

static bool plan_rewritten(planner *p, graph_plan *plan, const rewritten_graph *rewritten)
{
    const graph *file = plan->graph, *g = rewritten->graph;
    graph_plan *inner = ctx_alloc(p->ctx, 1, sizeof *inner);
    tensor *tensors = declared_tensors(p->ctx, g);
    bool *wanted = ctx_zeroed(p->ctx, g->tensor_count, sizeof *wanted);
    if (!inner || !tensors || !wanted)
        return false;
    memcpy(tensors, plan->tensors, file->tensor_count * sizeof *tensors);
    memcpy(wanted, plan->wanted, file->tensor_count * sizeof *wanted);
    *inner = (graph_plan){g, tensors, rewritten->steps, .wanted = wanted};
    plan->tensors = tensors;
    plan->module = p->module;
    plan->rewritten = inner;
    plan->is_kept = rewritten->is_kept;
    if (!plan_nodes(p, inner))
        return false;
    for (size_t index = 0; index < file->node_count; index++)
        plan->steps[index].kind =
            gives_constants(plan, &file->nodes[index]) ? STEP_FOLDED : STEP_LATE;
    return true;
}

static bool plan_graph(planner *p, const graph *g, tensor *tensors, const bool *wanted)
{
    graph_plan *plan = &p->module->graphs[g->index];
    graph_step *steps = ctx_zeroed(p->ctx, g->node_count, sizeof *steps);
    if (!steps)
        return false;
    *plan = (graph_plan){g, tensors, steps, .wanted = wanted};
    for (size_t index = 0; index < g->node_count; index++)
        steps[index].arithmetic = p->arithmetics[node_number(g, index)];
    const rewrite_request request = {g, tensors, p->arithmetics, &p->as_declared,
                                     g->index == 0 ? p->exposed : NULL};
    rewritten_graph rewritten = {0};
    if (p->as_declared.tensors && !rewrite_graph(p->ctx, &p->passing, &request, &rewritten))
        return false;
    return rewritten.graph ? plan_rewritten(p, plan, &rewritten) : plan_nodes(p, plan);
}

/* Finds out beforehand which late steps cannot run, so that a run can name them all at once. */
static bool find_refusals(planner *p, const graph *g, const tensor *inputs)
{
    op_ctx *ctx = p->ctx;
    size_t count = g->module->node_count;
    module_outline outline;
    if (!graph_infer(&p->passing, g, inputs, p->arithmetics, &outline)) {
        ctx->error = p->passing.error;
        return false;
    }
    node_refusal *kept = NULL;
    for (size_t i = 0; i < count; i++) {
        const node_refusal *found = &outline.refusals[i];
        if (!refusal_is_final(found))
            continue;
        if (!kept && !(kept = ctx_zeroed(ctx, count, sizeof *kept)))
            return false;
        kept[i] = (node_refusal){ctx_printf(ctx, "%s", found->reason), found->code};
    }
    p->module->refusals = kept;
    return ctx_check_memory(ctx);
}

static bool plan_module(planner *p, const graph *g, const plan_request *request)
{
    op_ctx *ctx = p->ctx;
    tensor *tensors = declared_tensors(ctx, g);
    tensor *inputs = ctx_alloc(ctx, g->input_count, sizeof *inputs);
    const bool *wanted = ctx_copy(ctx, request->wanted, g->tensor_count * sizeof *wanted);
    if (!tensors || !inputs || !wanted)
        return false;
    for (size_t i = 0; i < g->input_count; i++) {
        tensors[g->inputs[i]].shape = request->inputs[i].shape;
        inputs[i] = tensors[g->inputs[i]];
    }
    /* A runtime rewrites a model when it loads it, and so before it knows a request's shapes. */
    if (any_rewrites(p->arithmetics, g->module->node_count) &&
        !graph_infer(&p->passing, g, NULL, p->arithmetics, &p->as_declared)) {
        ctx->error = p->passing.error;
        return false;
    }
    return plan_graph(p, g, tensors, wanted) && (!p->has_late_steps || find_refusals(p, g, inputs));
}

const graph_plan *graph_compile(op_ctx *ctx, const graph *g, const plan_request *request)
{
    module_plan *module = ctx_alloc(ctx, 1, sizeof *module);
    graph_plan *graphs = ctx_zeroed(ctx, g->module->graph_count, sizeof *graphs);
    arena *packed_memory = nested_arena(ctx);
    if (!module || !graphs || !packed_memory)
        return NULL;
    *module = (module_plan){.graphs = graphs,
                            .memory = ctx->arena,
                            .packed = {packed_memory, request->model_packings},
                            .lock = request->lock,
                            .most_variants = request->most_variants};
    arena passing;
    arena_init_within(&passing, ctx->arena);
    planner p = {ctx, *ctx, request->arithmetics, module, .exposed = request->exposed};
    p.passing.arena = &passing;
    bool is_planned = plan_module(&p, g, request);
    arena_release(&passing);
    return is_planned ? graphs : NULL;
}

const char *plan_refusal(const graph_plan *plan, size_t index)
{
    const node_refusal *refusals = plan->module->refusals;
    return refusals ? refusals[node_number(plan->graph, index)].reason : NULL;
}
