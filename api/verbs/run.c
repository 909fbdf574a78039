#include "api/case/call.h"
#include "api/case/write.h"
#include "api/verb.h"
#include "ops/families/in_place.h"

/* Above any request that is tried on the network loop, which must leave its body as it was. */
enum { IN_PLACE_FROM = 64 << 10 };

static bool run_over_inputs(op_ctx *ctx, const case_call *bound, op_node *node)
{
    op_plan plan;
    if (!node_infer(ctx, bound->op, &bound->call, node) || !node_prepare(ctx, node, &plan))
        return false;
    if (tensor_bytes(node->out) >= IN_PLACE_FROM)
        node->out->data = overwritable_input(node, &plan);
    return node_execute(ctx, node, &plan);
}

static bool run(api_ctx *api, api_case *c, api_reply *reply)
{
    case_call bound;
    op_node node;
    if (!case_to_call(&api->op, c, VALUES_REQUIRED, &bound))
        return false;
    reply->subject = bound.op->name;
    if (!run_over_inputs(&api->op, &bound, &node))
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
