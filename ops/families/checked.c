#include "ops/families/elementwise.h"

typedef struct {
    op_plan inner;
    input_check *check;
} checked;

static bool execute_checked(op_ctx *ctx, const op_node *node, const void *state)
{
    const checked *c = state;
    return c->check(ctx, node) && c->inner.execute(ctx, node, c->inner.state);
}

static void trace_checked(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const checked *c = state;
    c->inner.trace(node, c->inner.state, index, trace);
}

bool plan_with_check(op_ctx *ctx, op_plan *plan, input_check *check)
{
    *plan = (op_plan){ctx_copy(ctx, &(checked){*plan, check}, sizeof(checked)), execute_checked,
                      trace_checked};
    return plan->state != NULL;
}
