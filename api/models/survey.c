#include "api/models/survey.h"

#include "ops/runtime/arithmetics.h"

bool survey_start(op_ctx *ctx, const model_call *base, survey_filter *filter, runtime_survey *s)
{
    *s = (runtime_survey){base, ctx_zeroed(ctx, arithmetic_count() + 1, sizeof(arithmetic_def *))};
    for (size_t i = 0; s->arithmetics && i < arithmetic_count(); i++)
        if (filter(base, arithmetic_at(i)))
            s->arithmetics[s->count++] = arithmetic_at(i);
    return s->arithmetics && shared_runs_start(ctx, base->graph, &s->runs) &&
           (shared_runs_add(&s->runs, base->plan, base->arithmetics, &base->result) ||
            ctx_check_memory(ctx));
}

bool survey_plan(api_ctx *api, const runtime_survey *s, size_t index, const bool *wanted,
                 model_call *other)
{
    *other = *s->base;
    other->arithmetics = arithmetic_throughout(&api->op, other->graph, s->arithmetics[index]);
    return other->arithmetics && (other->plan = model_plan(api, other, wanted));
}

/* To keep all would also compute, in floats, what the runtime has fused away. */
static const bool *with_kept_tensors(op_ctx *ctx, const runtime_survey *s, const graph_plan *plan,
                                     const bool *wanted)
{
    const graph *g = plan->graph;
    bool *all = ctx_alloc(ctx, g->tensor_count, sizeof *all);
    for (size_t t = 0; all && t < g->tensor_count; t++) {
        const size_t writer = g->tensors[t].producer;
        all[t] = wanted[t] ||
                 (writer != NOWHERE && s->base->result.ran[writer] && plan_keeps_tensor(plan, t));
    }
    return all;
}

bool survey_run(op_ctx *ctx, runtime_survey *s, size_t index, const bool *wanted, bool keeps_all,
                model_call *other)
{
    run_request request = {other->inputs, wanted, keeps_all, .stand_ins = other->stand_ins};
    if (keeps_all && other->plan->rewritten) {
        request.wanted = with_kept_tensors(ctx, s, other->plan, wanted);
        request.keeps_all = false;
    }
    s->runs.waiting = s->arithmetics + index + 1;
    return request.wanted && shared_runs_execute(ctx, &s->runs, other->plan, s->arithmetics[index],
                                                 &request, &other->result);
}
