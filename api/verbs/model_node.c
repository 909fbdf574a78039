/* One node of a model, on the tensors that it really reads. */
#include "api/case/write.h"
#include "api/codecs/json_fields.h"
#include "api/models/choices.h"
#include "api/reports/model.h"
#include "api/reports/trace.h"
#include "api/verb.h"
#include "ops/verify/localize.h"

typedef struct {
    model_call call;
    size_t node;
    op_run run;
    size_t first_off; /* the first element in which the user's output differs, or 0 */
} chosen_node;

/* Without "node", it takes the first mismatch. The user's inner tensors, if any, are its inputs. */
static bool choose_node(api_ctx *api, api_case *c, chosen_node *chosen)
{
    op_ctx *ctx = &api->op;
    model_call *call = &chosen->call;
    *chosen = (chosen_node){.node = NOWHERE};
    if (!case_to_model_call(api, c, VALUES_REQUIRED, call))
        return false;
    const graph *g = call->graph;
    if (json_field(c->root, "node") && !read_node_choice(ctx, c, g, &chosen->node))
        return false;
    const graph_node *named = chosen->node == NOWHERE ? NULL : &g->nodes[chosen->node];
    const bool *wanted =
        tensor_mask(ctx, g, named ? named->outputs : NULL, named ? named->output_count : 0);
    const tensor *given = wanted ? model_run_to_given(api, call, wanted) : NULL;
    localization found;
    if (!given || !localize(ctx, call->plan, call->inputs, &call->result, given,
                            c->has_tolerance ? &c->tolerance : NULL, wanted, &found))
        return false;
    if (!named && !found.first_mismatch)
        return read_node_choice(ctx, c, g, &chosen->node);
    chosen->node = named ? chosen->node : found.first_mismatch->node;
    for (const judged_tensor *j = found.tensors; j < found.tensors + found.count; j++)
        if (j->node == chosen->node && j->output == 0)
            chosen->first_off = j->own.off_count > 0 ? j->own.first[0] : 0;
    return rerun_node(ctx, call->plan, &found.on_own_inputs, chosen->node, &chosen->run);
}

static bool trace(api_ctx *api, api_case *c, api_reply *reply)
{
    chosen_node chosen;
    if (!choose_node(api, c, &chosen))
        return false;
    const graph *g = chosen.call.graph;
    size_t index = chosen.first_off;
    reply_about_model(reply, c, &chosen.call);
    json_object_update(reply->root, site_json(g, g->nodes[chosen.node].outputs[0]));
    json_object_set_new(reply->root, "arithmetic", arithmetic_json(&chosen.run.node.arithmetic));
    return read_index(&api->op, json_field(c->root, "index"), chosen.run.node.out, &index) &&
           reply_trace(reply, &chosen.run, index);
}

/* Its tensors have the operator's port names, so nothing in it tells of a model. */
static bool reply_case(api_reply *reply, const op_run *run)
{
    op_call call = run->call;
    call.attrs = ctx_alloc(reply->ctx, call.attr_count, sizeof(attr_value));
    for (size_t i = 0; call.attrs && i < call.attr_count; i++)
        call.attrs[i] =
            attr_load(attr_find(run->node.def->attrs, run->call.attrs[i].name), run->node.attrs);
    if (call.attrs)
        reply->root = case_json(reply, &call, &run->node);
    return call.attrs != NULL;
}

static bool extract_node(api_ctx *api, api_case *c, api_reply *reply)
{
    chosen_node chosen;
    return choose_node(api, c, &chosen) && reply_case(reply, &chosen.run);
}

static bool extract_operator(api_ctx *api, api_case *c, api_reply *reply)
{
    case_call bound;
    op_run run;
    return case_to_call(&api->op, c, VALUES_REQUIRED, &bound) &&
           run_call(&api->op, bound.op, &bound.call, &run) && reply_case(reply, &run);
}

const api_verb verbs_model_node[] = {
    {"trace", .answer = trace, .is_for_models = true},
    {"extract", .answer = extract_node, .is_for_models = true},
    {"extract", "Write one node of a model, or an operator's files, as a case that stands alone",
     extract_operator},
    {0},
};
