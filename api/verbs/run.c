#include "api/case/call.h"
#include "api/case/write.h"
#include "api/codecs/number.h"
#include "api/verb.h"
#include "ops/core/room.h"
#include "ops/families/in_place.h"

/* Above any request that is tried on the network loop, which must leave its body as it was. */
enum { IN_PLACE_FROM = 64 << 10 };

/* Values take several times their bytes as text. An output that is itself too large, or of unknown
 * size, is left for node_prepare to refuse. */
static bool check_room_for_text(op_ctx *ctx, const op_node *node)
{
    size_t bytes = 0;
    for (const tensor *out = node->out; out < node->out + node->output_count; out++)
        if (shape_is_known(&out->shape) && !tensor_is_container(out) &&
            tensor_bytes(out) <= ctx->arena->limit)
            bytes += tensor_count(out) * (number_width(out->dtype) + 1);
    return check_room(ctx, bytes);
}

static bool run_over_inputs(const api_reply *reply, const api_case *c, const case_call *bound,
                            op_node *node)
{
    op_ctx *ctx = reply->ctx;
    bool writes_text = reply->is_sent_as_json && !reply->is_binary;
    op_plan plan;
    if (!node_infer(ctx, bound->op, &bound->call, node) ||
        (writes_text && !check_room_for_text(ctx, node)) || !node_prepare(ctx, node, &plan))
        return false;
    if (!c->is_lent && tensor_bytes(node->out) >= IN_PLACE_FROM)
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
    if (!run_over_inputs(reply, c, &bound, &node))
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
