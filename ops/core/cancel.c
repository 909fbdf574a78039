/* ctx_is_cancelled stands apart, so that tests/unit/stopping.c can link one of its own that times
 * the gaps between the calls. */
#include "ops/core/cancel.h"

#include "ops/core/context.h"
#include "ops/core/lookout.h"

static _Thread_local lookout *on_duty;

lookout *lookout_post(lookout *next)
{
    lookout *before = on_duty;
    on_duty = next;
    return before;
}

bool ctx_is_cancelled(const op_ctx *ctx)
{
    if (on_duty)
        on_duty->look(on_duty);
    return ctx->cancelled && atomic_load_explicit(ctx->cancelled, memory_order_relaxed);
}
