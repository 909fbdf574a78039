#include "api/reports/diff.h"
#include "api/case/call.h"
#include "api/case/write.h"
#include "api/verb.h"

static bool diff(api_ctx *api, api_case *c, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    case_call bound;
    op_run run;
    op_diff result;
    if (!case_to_call(ctx, c, VALUES_REQUIRED, &bound) ||
        !run_call(ctx, bound.op, &bound.call, &run))
        return false;
    reply_about(reply, c->root, &run.node);
    if (!diff_run(ctx, &run, c->has_tolerance ? &c->tolerance : NULL, &result))
        return false;
    reply_diff(reply, &run, &result);
    return true;
}

const api_verb verbs_diff[] = {
    {"diff", "Run a case under each arithmetic and equivalent operator, and show where they part",
     diff},
    {0},
};
