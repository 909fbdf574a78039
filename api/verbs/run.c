#include "api/case/call.h"
#include "api/case/write.h"
#include "api/verb.h"

static bool run(api_ctx *api, api_case *c, api_reply *reply)
{
    case_call bound;
    op_node node;
    if (!case_to_call(&api->op, c, VALUES_REQUIRED, &bound))
        return false;
    reply->subject = bound.op->name;
    if (!node_run(&api->op, bound.op, &bound.call, &node))
        return false;
    reply_about(reply, c->root, &node);
    reply_outputs(reply, node.out, node.output_count);
    return true;
}

static bool shapes(api_ctx *api, api_case *c, api_reply *reply)
{
    case_call bound;
    op_node node;
    if (!case_to_call(&api->op, c, VALUES_OPTIONAL, &bound))
        return false;
    reply->subject = bound.op->name;
    if (!node_infer(&api->op, bound.op, &bound.call, &node))
        return false;
    reply_about(reply, c->root, &node);
    reply_outputs(reply, node.out, node.output_count);
    reply->outputs = NULL;
    return true;
}

const api_verb verbs_run[] = {
    {"run", "Compute the outputs", run, .is_predictable = true},
    {"shapes", "Infer the outputs' datatypes and shapes", shapes, .is_predictable = true},
    {0},
};
