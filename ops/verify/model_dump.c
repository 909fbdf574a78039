#include "ops/verify/model_dump.h"

#include "ops/verify/shared_runs.h"

bool tensors_pair_up(const tensor *a, const tensor *b)
{
    return a->dtype == b->dtype && shape_equal(&a->shape, &b->shape);
}

bool dump_restored(op_ctx *ctx, const model_dump *dump, size_t index, const tensor *ours,
                   tensor *restored)
{
    const tensor *given = &dump->given[index];
    dtype narrow = dump->rounded_to[index];
    *restored = *given;
    if (narrow == DT_NONE || !tensors_pair_up(given, ours))
        return true;
    if (!tensor_allocate(ctx, restored))
        return false;
    for (size_t i = 0, count = tensor_count(given); i < count; i++) {
        uint64_t rounded;
        double exact = tensor_real(ours, i), saved = tensor_real(given, i);
        element_set_real(narrow, &rounded, 0, exact);
        element_set_real(given->dtype, restored->data, i,
                         element_real(narrow, &rounded, 0) == saved ? exact : saved);
    }
    return true;
}

bool dump_adopt(op_ctx *ctx, const model_dump *dump, size_t index, graph_result *result)
{
    const tensor *ours = &result->values[index];
    tensor restored;
    if (!dump_is_trusted(dump, index) || !tensors_pair_up(&dump->given[index], ours))
        return true;
    if (!dump_restored(ctx, dump, index, ours, &restored))
        return false;
    result->read[index].data = restored.data;
    return true;
}

/* Spares another observer's run the nodes that read what they did in the model's own. */
typedef struct {
    run_observer observer, *inner;
    const model_dump *dump;
} recaller;

static bool recall_node(run_observer *self, size_t index, graph_result *result)
{
    const model_dump *dump = ((recaller *)self)->dump;
    return supply_from_run(dump->plan->graph, &dump->own_run, index, result);
}

static bool tell_inner(run_observer *self, op_ctx *ctx, size_t index, graph_result *result)
{
    run_observer *inner = ((recaller *)self)->inner;
    return inner->after_node(inner, ctx, index, result);
}

bool dump_run(op_ctx *ctx, const model_dump *dump, const bool *wanted, run_observer *observer,
              graph_result *result)
{
    recaller r = {{tell_inner, recall_node}, observer, dump};
    const bool recalls = observer && !observer->supplies && dump->own_run.ran;
    const run_request request = {dump->inputs, wanted, .keeps_all = true, .stand_ins = dump->given,
                                 .observer = recalls ? &r.observer : observer};
    return graph_execute(ctx, dump->plan, &request, result);
}

typedef struct {
    run_observer observer;
    const model_dump *dump;
} adopter;

static bool adopt_outputs(run_observer *self, op_ctx *ctx, size_t index, graph_result *result)
{
    const model_dump *dump = ((adopter *)self)->dump;
    const graph_node *node = &dump->plan->graph->nodes[index];
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && !dump_adopt(ctx, dump, *t, result))
            return false;
    return true;
}

bool dump_run_on_own_inputs(op_ctx *ctx, const model_dump *dump, graph_result *result)
{
    adopter a = {{adopt_outputs}, dump};
    return dump_run(ctx, dump, dump->wanted, &a.observer, result);
}

bool rerun_node(op_ctx *ctx, const graph_plan *plan, const graph_result *result, size_t index,
                op_run *run)
{
    const graph *g = plan->graph;
    op_arithmetic arithmetic =
        result->fell_back[index] ? (op_arithmetic){0} : plan->steps[index].arithmetic;
    op_call call;
    return (graph_call(ctx, g, index, result->read, &arithmetic, &call) &&
            run_call(ctx, g->nodes[index].op, &call, run)) ||
           blame_node(ctx, g, index);
}
