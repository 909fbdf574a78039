#include "ops/families/restated.h"

typedef struct {
    node_restater *restate;
    op_plan plan;
} restated;

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const restated *r = state;
    op_node other = *node;
    return r->restate(ctx, &other) && r->plan.execute(ctx, &other, r->plan.state);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const restated *r = state;
    op_node other = *node;
    if (r->restate(trace->ctx, &other))
        r->plan.trace(&other, r->plan.state, index, trace);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const restated *r = state;
    op_node other = *node;
    return r->restate(ctx, &other) && r->plan.bound_sums(ctx, &other, r->plan.state, atols);
}

bool restated_plan(op_ctx *ctx, const op_node *node, op_plan *plan, node_restater *restate)
{
    restated *r = ctx_zeroed(ctx, 1, sizeof *r);
    op_node other = *node;
    if (!r || !restate(ctx, &other) || !other.def->prepare(ctx, &other, &r->plan))
        return false;
    r->restate = restate;
    *plan = (op_plan){r, execute, r->plan.trace ? trace_one : NULL,
                      r->plan.bound_sums ? bound_sums : NULL};
    return true;
}
