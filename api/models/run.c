#include "api/models/call.h"
#include "api/models/plan_cache.h"
#include "ops/graph/scratch.h"
#include "ops/graph/steps.h"

const graph_plan *model_plan(api_ctx *api, const model_call *call, const bool *wanted)
{
    plan_request request = {call->inputs, call->arithmetics, wanted, api->env->limits.max_plans,
                            .exposed = call->exposed};
    /* A graph with overridden constants lasts for one request, so its plan cannot be kept. */
    if (call->model->plans && call->graph == &call->model->graph)
        return plan_cache_get(api, call->model->plans, call->graph, &request);
    op_ctx own = api->op;
    if (!(own.arena = nested_arena(&api->op)))
        return NULL;
    const graph_plan *plan = graph_compile(&own, call->graph, &request);
    if (!plan)
        api->op.error = own.error;
    return plan;
}

bool model_run(api_ctx *api, model_call *call, const bool *wanted, bool keeps_all)
{
    const graph *g = call->graph;
    for (size_t i = 0; wanted && i < g->tensor_count; i++)
        if (wanted[i] && g->tensors[i].producer == NOWHERE && !g->tensors[i].tensor.data &&
            (g->tensors[i].lack || graph_input_position(g, i) == NOWHERE))
            return fail(&api->op, ERR_MODEL, "/outputs", "%s has no values that opserve can give",
                        quoted(graph_tensor_name(g, i)).text);
    call->plan = wanted ? model_plan(api, call, wanted) : NULL;
    run_request request = {call->inputs, wanted, keeps_all, .stand_ins = call->stand_ins};
    if (call->plan && call->steps > 0)
        return graph_execute_steps(&api->op, call->plan, &request, call->steps, &call->result);
    return call->plan && graph_execute(&api->op, call->plan, &request, &call->result);
}
