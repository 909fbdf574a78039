#include "ops/graph/infer.h"

#include <string.h>

#include "ops/graph/step.h"
#include "ops/runtime/arithmetics.h"

/* Inference computes values too where that reads and writes this few elements, as the arithmetic
 * on shapes does. */
enum { INFERRED_WORK = 1024 };

typedef struct {
    op_ctx *ctx;
    const op_arithmetic *arithmetics;
    module_outline *outline;
} inference;

static void compute_if_small(const op_ctx *ctx, graph_step *step)
{
    op_node *node = &step->node;
    bool reads_values = !node->def->inputs || !(node->def->inputs->flags & PORT_SHAPE_ONLY);
    if (reads_values && node->work > INFERRED_WORK)
        return;
    op_ctx modest = *ctx;
    modest.work_limit = 0;
    modest.packings = NULL;
    if (node_prepare(&modest, node, &step->plan) && node_execute(&modest, node, &step->plan))
        return;
    for (size_t i = 0; i < node->output_count; i++)
        node->out[i].data = NULL;
}

/* Of a subgraph's or a variable's shape the file often says more than the operator can. */
static void fill_in_from_file(const graph_node *own, const tensor *tensors, op_node *node)
{
    for (size_t i = 0; i < own->output_count; i++) {
        if (own->outputs[i] != NOWHERE && node->out[i].shape.rank == RANK_UNKNOWN)
            node->out[i].shape = tensors[own->outputs[i]].shape;
    }
}

static bool infer_node(inference *job, const graph *g, size_t index, tensor *tensors)
{
    const graph_node *own = &g->nodes[index];
    graph_step step = {0};
    if (job->arithmetics)
        step.arithmetic = job->arithmetics[g->first_node + index];
    op_call call;
    if (!graph_call(job->ctx, g, index, tensors, &step.arithmetic, &call) ||
        !step_infer(job->ctx, own, &call, &step))
        return false;
    if (knowledge_of(own, tensors) == KNOWS_VALUES)
        compute_if_small(job->ctx, &step);
    if (node_uses_session(own))
        fill_in_from_file(own, tensors, &step.node);
    publish_outputs(own, &step.node, tensors);
    return true;
}

static node_refusal refusal_from_error(op_ctx *ctx)
{
    error_code code = ctx->error.code;
    return (node_refusal){ctx_printf(ctx, "%s", ctx->error.message),
                          code == ERR_UNSUPPORTED || code == ERR_SHAPE ? code : ERR_MODEL};
}

static const tensor *gather(op_ctx *ctx, const tensor *tensors, const size_t *indexes, size_t count)
{
    tensor *gathered = ctx_alloc(ctx, count, sizeof *gathered);
    for (size_t i = 0; gathered && i < count; i++) {
        gathered[i] = tensors[indexes[i]];
        gathered[i].data = NULL;
    }
    return gathered;
}

static bool infer_graph(inference *job, const graph *g, tensor *tensors);

/* A subgraph that several nodes call is inferred once, since it then captures nothing. */
static bool infer_subgraph(inference *job, const graph *sub, const tensor *outer)
{
    if (job->outline->tensors[sub->index])
        return true;
    tensor *tensors = declared_tensors(job->ctx, sub);
    if (!tensors)
        return false;
    size_t own_inputs = sub->input_count - sub->capture_count;
    for (size_t i = 0; i < sub->capture_count; i++)
        take_value(&tensors[sub->inputs[own_inputs + i]], &outer[sub->captures[i]]);
    if (!infer_graph(job, sub, tensors))
        return false;
    job->outline->subgraphs[sub->index] = (subgraph_outline){
        .input_count = own_inputs,
        .output_count = sub->output_count,
        .inputs = gather(job->ctx, tensors, sub->inputs, own_inputs),
        .outputs = gather(job->ctx, tensors, sub->outputs, sub->output_count),
        .passed_inputs = sub->passed_inputs,
    };
    return ctx_check_memory(job->ctx);
}

/* A node is refused if one that its subgraph needs is. */
static bool inherit_from_subgraph(inference *job, const graph *sub, size_t caller)
{
    op_ctx *ctx = job->ctx;
    module_outline *outline = job->outline;
    arena_mark before = ctx->arena->top;
    const bool *wanted = tensor_mask(ctx, sub, sub->outputs, sub->output_count);
    const bool *needed = wanted ? graph_needed_nodes(ctx, sub, wanted) : NULL;
    if (!needed)
        return false;
    size_t refused = NOWHERE;
    for (size_t i = sub->node_count; i-- > 0;)
        if (needed[i] && refusal_is_final(&outline->refusals[sub->first_node + i]))
            refused = i;
    arena_rewind(ctx->arena, before);
    if (refused == NOWHERE || outline->refusals[caller].reason)
        return true;
    node_refusal inner = outline->refusals[sub->first_node + refused];
    /* Only the innermost node is named, so that the reason stays short at any depth. */
    if (sub->nodes[refused].subgraph_count == 0)
        inner.reason = ctx_printf(ctx, "in a subgraph, %s cannot run: %s",
                                  node_phrase(sub, refused).text, inner.reason);
    outline->refusals[caller] = inner;
    return inner.reason != NULL;
}

/* Older TFLite files write an unknown rank as a scalar's, which no axis or index fits. */
static bool may_be_due_to_shapes(error_code code, const graph_node *node, const tensor *tensors)
{
    if (code != ERR_ATTRIBUTE && code != ERR_DATA)
        return code == ERR_SHAPE;
    for (size_t i = 0; i < node->input_count; i++) {
        const size_t t = node->inputs[i];
        if (t != NOWHERE && tensors[t].shape.rank == 0 && !tensors[t].data)
            return true;
    }
    return false;
}

static bool infer_graph(inference *job, const graph *g, tensor *tensors)
{
    op_ctx *ctx = job->ctx;
    job->outline->tensors[g->index] = tensors;
    /* What a subgraph takes or gives is only the file's word, so no shape is refused on that. */
    bool are_shapes_certain = g->index == 0;
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        node_refusal *refusal = &job->outline->refusals[g->first_node + index];
        *refusal = (node_refusal){node->problem, node->problem_code};
        for (size_t i = 0; i < node->subgraph_count; i++) {
            const graph *sub = g->module->graphs[node->subgraphs[i]];
            if (!infer_subgraph(job, sub, tensors) ||
                !inherit_from_subgraph(job, sub, g->first_node + index))
                return false;
        }
        if (!node->problem && has_typed_inputs(g, node, tensors) &&
            !infer_node(job, g, index, tensors) && !refusal->reason &&
            (are_shapes_certain || !may_be_due_to_shapes(ctx->error.code, node, tensors)))
            *refusal = refusal_from_error(ctx);
        are_shapes_certain &= !node_uses_session(node);
        if (!ctx_check_memory(ctx) || !ctx_check_time(ctx))
            return false;
    }
    return true;
}

bool graph_infer(op_ctx *ctx, const graph *g, const tensor *inputs,
                 const op_arithmetic *arithmetics, module_outline *outline)
{
    const graph_module *module = g->module;
    *outline = (module_outline){
        .tensors = ctx_zeroed(ctx, module->graph_count, sizeof(tensor *)),
        .subgraphs = ctx_zeroed(ctx, module->graph_count, sizeof(subgraph_outline)),
        .refusals = ctx_zeroed(ctx, module->node_count, sizeof(node_refusal)),
    };
    tensor *tensors = declared_tensors(ctx, g);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t i = 0; inputs && i < g->input_count; i++)
        take_value(&tensors[g->inputs[i]], &inputs[i]);
    op_session session = {outline->subgraphs, module->graph_count}, *outer = ctx->session;
    ctx->session = &session;
    bool done = infer_graph(&(inference){ctx, arithmetics, outline}, g, tensors);
    ctx->session = outer;
    return done;
}

bool graph_check_support(op_ctx *ctx, const graph *g, const node_refusal *refusals,
                         const bool *needed)
{
    size_t first = NOWHERE, count = 0;
    phrase names = {" "};
    for (size_t i = 0; i < g->node_count; i++) {
        if ((needed && !needed[i]) || !refusal_is_final(&refusals[node_number(g, i)]))
            continue;
        first = count++ == 0 ? i : first;
        phrase word = {0};
        phrase_add(&word, " %.80s ", g->nodes[i].op_name);
        if (!strstr(names.text, word.text))
            phrase_add(&names, "%s", word.text + 1);
    }
    if (count == 0)
        return true;
    const node_refusal *refusal = &refusals[node_number(g, first)];
    if (count == 1)
        return fail(ctx, refusal->code, "/model", "%s cannot run: %s", node_phrase(g, first).text,
                    refusal->reason);
    return fail(ctx, refusal->code, "/model",
                "%zu nodes cannot run, and `opserve inspect` lists them; their operators are%s"
                "and the first is %s: %s",
                count, names.text, node_phrase(g, first).text, refusal->reason);
}

bool graph_check_shapes(op_ctx *ctx, const graph *g, const node_refusal *refusals)
{
    for (size_t i = g->first_node; i < g->first_node + g->node_count; i++)
        if (refusals[i].reason && refusals[i].code == ERR_SHAPE)
            return fail(ctx, ERR_SHAPE, "/model", "node %zu: %s", i, refusals[i].reason);
    return true;
}

op_arithmetic *arithmetic_throughout(op_ctx *ctx, const graph *g, const arithmetic_def *arithmetic)
{
    op_arithmetic *arithmetics = ctx_alloc(ctx, g->module->node_count, sizeof *arithmetics);
    const node_moment *moments = g->module->moments;
    for (size_t i = 0; arithmetics && i < g->module->node_count; i++)
        arithmetics[i] = (op_arithmetic){moments && moments[i].link ? NULL : arithmetic};
    return arithmetics;
}

static bool check_runs_in(op_ctx *ctx, const graph *g, const arithmetic_def *arithmetic)
{
    arena_mark before = ctx->arena->top;
    const op_arithmetic *arithmetics = arithmetic_throughout(ctx, g, arithmetic);
    const bool *wanted = tensor_mask(ctx, g, g->outputs, g->output_count);
    const bool *needed = wanted ? graph_needed_nodes(ctx, g, wanted) : NULL;
    module_outline outline;
    bool runs = arithmetics && needed && graph_infer(ctx, g, NULL, arithmetics, &outline) &&
                graph_check_support(ctx, g, outline.refusals, needed);
    arena_rewind(ctx->arena, before);
    return runs;
}

bool graph_check_runnable(op_ctx *ctx, const graph *g)
{
    if (check_runs_in(ctx, g, &reference_arithmetic))
        return true;
    op_error refusal = ctx->error;
    for (size_t i = 1; i < arithmetic_count(); i++)
        if (check_runs_in(ctx, g, arithmetic_at(i)))
            return true;
    ctx->error = refusal;
    return false;
}
