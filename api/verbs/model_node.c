/* One node of a model, on the tensors that it really reads. */
#include "api/case/write.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/notes.h"
#include "api/models/node_choice.h"
#include "api/reports/model.h"
#include "api/reports/model_verdict.h"
#include "api/reports/trace.h"
#include "api/verb.h"

typedef struct {
    dump_call dumped;
    localization found;
    size_t node;
    phrase note;
    bool is_fused; /* then `run` is the integer kernel of this group */
    qdq_group group;
    op_run run;
} chosen_node;

/* The operator of a QDQ group stands for the group, if the dump holds the group's codes. */
static bool run_chosen(op_ctx *ctx, chosen_node *chosen)
{
    const dump_call *d = &chosen->dumped;
    const localization *found = &chosen->found;
    for (size_t i = 0; !d->rules.is_strict && !chosen->is_fused && i < found->count; i++)
        chosen->is_fused = find_qdq_group(&d->dump, found->tensors[i].tensor, &chosen->group) &&
                           chosen->group.operator_node == chosen->node;
    if (chosen->is_fused &&
        !run_integer_kernel(ctx, d->call.plan, &found->on_own_inputs, &chosen->group, &chosen->run))
        return false;
    chosen->is_fused = chosen->run.op != NULL;
    return chosen->is_fused ||
           rerun_node(ctx, d->call.plan, &found->on_own_inputs, chosen->node, &chosen->run);
}

/* Whether node `index` is the file's node `number`, in a step and a turn that the case allows. */
static bool is_candidate(const dump_call *d, size_t index, size_t number)
{
    const node_moment moment = moment_of(d->call.graph, index);
    const unrolling *u = d->unrolled;
    if (moment.node != number || !u)
        return moment.node == number;
    const bool any_turn = u->turn == UNSTATED || u->turn == EVERY_TURN || moment.turn == NOWHERE;
    return (u->step == UNSTATED || moment.step == u->step) && (any_turn || moment.turn == u->turn);
}

/* By tensor: the outputs of those candidates. NULL on failure. */
static bool *outputs_of_candidates(op_ctx *ctx, const dump_call *d, size_t number)
{
    const graph *g = d->call.graph;
    bool *wanted = tensor_mask(ctx, g, NULL, 0);
    for (size_t t = 0; wanted && t < g->tensor_count; t++)
        wanted[t] =
            g->tensors[t].producer != NOWHERE && is_candidate(d, g->tensors[t].producer, number);
    return wanted;
}

/* The first time that the node is wrong, or else the last time that it runs. NOWHERE if it never
 * does. */
static size_t choose_moment(const chosen_node *chosen, size_t number)
{
    const localization *found = &chosen->found;
    for (const judged_tensor *j = found->tensors; j < found->tensors + found->count; j++)
        if (j->origin == ORIGIN_NEW && is_candidate(&chosen->dumped, j->node, number))
            return j->node;
    for (size_t index = chosen->dumped.call.graph->node_count; index-- > 0;)
        if (is_candidate(&chosen->dumped, index, number))
            return index;
    return NOWHERE;
}

static bool check_runs_alone(op_ctx *ctx, const model_call *call, size_t index)
{
    const char *refusal = plan_refusal(call->plan, index);
    if (!refusal && !node_needs_its_model(call->graph, index))
        return true;
    return fail(ctx, ERR_UNSUPPORTED, "/node", "%s cannot run on its own: %s",
                node_phrase(call->graph, index).text,
                refusal ? refusal : "it needs the model's subgraphs or variables");
}

/* Without "node", it takes the first mismatch. The user's inner tensors, if any, are its inputs. */
static bool choose_node(api_ctx *api, api_case *c, chosen_node *chosen)
{
    op_ctx *ctx = &api->op;
    dump_call *d = &chosen->dumped;
    *chosen = (chosen_node){.node = NOWHERE};
    if (!case_to_dump_call(api, c, d))
        return false;
    const graph *catalog = graph_catalog(&d->call.model->graph);
    const bool named = json_field(c->root, "node") != NULL;
    size_t number = NOWHERE;
    if (named && !choose_named_node(ctx, c, catalog, &number, &chosen->note))
        return false;
    const bool *wanted = outputs_of_candidates(ctx, d, number);
    if (!wanted || !read_dump(api, d, wanted) ||
        !localize(ctx, &d->dump, &d->call.result, &d->rules, &chosen->found))
        return false;
    if (!named && !chosen->found.first_mismatch)
        return choose_named_node(ctx, c, catalog, &number, &chosen->note);
    chosen->node = named ? choose_moment(chosen, number) : chosen->found.culprit;
    if (chosen->node == NOWHERE)
        return fail(ctx, ERR_MODEL, "/node",
                    "%s gives no value in that step and turn, on these inputs; choose others",
                    node_phrase(catalog, number).text);
    return check_runs_alone(ctx, &d->call, chosen->node) && run_chosen(ctx, chosen);
}

/* The first element in which the user's values for the node differ, or 0. */
static size_t first_off(const chosen_node *chosen)
{
    const localization *found = &chosen->found;
    const judged_tensor *first = found->first_mismatch;
    if (first && found->culprit == chosen->node && first->output == 0)
        return first->own.off_count > 0 ? first->own.first[0] : 0;
    size_t writer = chosen->is_fused ? chosen->group.quantize_node : chosen->node;
    for (const judged_tensor *j = found->tensors; j < found->tensors + found->count; j++)
        if (j->node == writer && j->output == 0 && j->own.off_count > 0)
            return j->own.first[0];
    return 0;
}

static bool trace(api_ctx *api, api_case *c, api_reply *reply)
{
    chosen_node chosen;
    if (!choose_node(api, c, &chosen))
        return false;
    const graph *g = chosen.dumped.call.graph;
    size_t index = first_off(&chosen);
    reply_about_model(reply, c, &chosen.dumped.call);
    json_object_update(reply->root, chosen.is_fused
                                        ? group_site_json(g, &chosen.group)
                                        : site_json(g, g->nodes[chosen.node].outputs[0]));
    json_object_set_new(reply->root, "arithmetic", arithmetic_json(&chosen.run.node.arithmetic));
    if (!read_index(&api->op, json_field(c->root, "index"), chosen.run.node.out, &index) ||
        !reply_trace(reply, &chosen.run, index))
        return false;
    if (*chosen.note.text)
        reply_note(reply, chosen.note.text);
    return true;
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
    if (!choose_node(api, c, &chosen) || !reply_case(reply, &chosen.run))
        return false;
    if (*chosen.note.text) /* a case has this key, and no "notes" */
        json_object_set_new(reply->root, "note", json_string(chosen.note.text));
    return true;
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
