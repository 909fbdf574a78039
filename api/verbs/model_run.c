#include <string.h>

#include "api/case/write.h"
#include "api/codecs/json_fields.h"
#include "api/models/unrolled_call.h"
#include "api/reports/model.h"
#include "api/reports/operators.h"
#include "api/verb.h"
#include "ops/graph/steps.h"

/* A tensor that was asked for by its signature's name comes back under that. */
static const char *name_as_asked(const model_call *call, size_t number)
{
    const graph_tensor *t = &graph_catalog(call->graph)->tensors[number];
    const case_tensor *asked = call->mentioned[number];
    const char *name = asked ? asked->tensor.name : NULL;
    return name && t->signature_name && strcmp(name, t->signature_name) == 0 ? name
                                                                             : t->tensor.name;
}

static tensor *listed_tensors(op_ctx *ctx, const model_call *call, const tensor *all,
                              bool keeps_data)
{
    tensor *listed = ctx_alloc(ctx, call->listed_count, sizeof *listed);
    for (size_t i = 0; listed && i < call->listed_count; i++) {
        listed[i] = all[call->listed[i]];
        listed[i].data = keeps_data ? listed[i].data : NULL;
        listed[i].name = name_as_asked(call, call->listed[i]);
    }
    return listed;
}

static bool run_listed(api_ctx *api, model_call *call)
{
    return model_run(api, call,
                     tensor_mask(&api->op, call->graph, call->listed, call->listed_count), false);
}

/* Under the name "*", a tensor whose subgraph did not run is left out. */
static bool run_unrolled(api_ctx *api, const api_case *c, model_call *call, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    const unrolling *u = unroll_call(api, c, call);
    tensor *outputs = u ? ctx_alloc(ctx, u->whole.listed_count, sizeof *outputs) : NULL;
    if (!outputs || !run_listed(api, call))
        return false;
    size_t count = 0;
    for (const size_t *t = u->whole.listed; t < u->whole.listed + u->whole.listed_count; t++) {
        tensor *out = &outputs[count];
        if (!gather_values(ctx, u, call, *t, out))
            return false;
        out->name = name_as_asked(&u->whole, *t);
        if (!out->data && !u->whole.lists_all)
            return fail(ctx, ERR_MODEL, "/outputs",
                        "%s has no value, since its subgraph does not run that often on these "
                        "inputs; choose another step or turn",
                        quoted(out->name).text);
        count += out->data != NULL;
    }
    reply_about_model(reply, c, call);
    reply_outputs(reply, outputs, count);
    return true;
}

static bool run(api_ctx *api, api_case *c, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    model_call call;
    if (!case_to_stepped_call(api, c, VALUES_REQUIRED, &call))
        return false;
    start_model_reply(reply, call.model, NULL); /* so that a refusal counts under the model too */
    const graph *catalog = graph_catalog(call.graph);
    for (size_t i = 0; i < catalog->tensor_count; i++) {
        const case_tensor *t = call.mentioned[i];
        if (t && t >= c->inputs && t < c->inputs + c->input_count &&
            catalog->tensors[i].producer != NOWHERE)
            return fail(ctx, ERR_INPUT_COUNT, t->tensor.path,
                        "%s is no input, since a node writes it; leave it out, or use compare",
                        quoted(graph_tensor_name(catalog, i)).text);
    }
    if (call_looks_inside(c, &call))
        return run_unrolled(api, c, &call, reply);
    if (!run_listed(api, &call))
        return false;
    reply_about_model(reply, c, &call);
    const tensor *outputs = listed_tensors(ctx, &call, call.result.values, true);
    if (outputs)
        reply_outputs(reply, outputs, call.listed_count);
    return outputs != NULL;
}

/* NULL on failure. */
static tensor *infer_tensors(op_ctx *ctx, model_call *call)
{
    const graph *g = call->graph;
    /* What one step's values tell of a shape need not hold for the next. */
    for (size_t i = 0; call->steps > 1 && i < g->input_count; i++)
        call->inputs[i].data = NULL;
    module_outline outline;
    if (!graph_infer(ctx, g, call->inputs, call->arithmetics, &outline) ||
        !graph_check_support(ctx, g, outline.refusals, NULL) ||
        !graph_check_shapes(ctx, g, outline.refusals))
        return NULL;
    tensor *all = outline.tensors[g->index];
    for (size_t t = 0; call->steps > 0 && t < g->tensor_count; t++)
        if (!add_step_axis(ctx, &all[t], call->steps))
            return NULL;
    return all;
}

static bool shapes(api_ctx *api, api_case *c, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    model_call call;
    if (!case_to_stepped_call(api, c, VALUES_OPTIONAL, &call) ||
        !check_stays_outside(ctx, c, &call))
        return false;
    const graph *g = call.graph;
    tensor *all = infer_tensors(ctx, &call);
    const tensor *outputs = all ? listed_tensors(ctx, &call, all, false) : NULL;
    if (!outputs)
        return false;
    reply_about_model(reply, c, &call);
    reply_outputs(reply, outputs, call.listed_count);
    reply->outputs = NULL;
    json_t *list = json_array();
    for (tensor *t = all; t < all + g->tensor_count; t++) {
        t->data = NULL;
        if (tensor_is_present(t))
            json_array_append_new(list, reply_tensor(reply, t));
    }
    json_object_set_new(reply->root, "tensors", list);
    return true;
}

static bool inspect_model(api_ctx *api, api_case *c, api_reply *reply)
{
    const model *m = model_of_case(api, c);
    reply->is_binary = false;
    return m && describe_model_for_case(reply, m, c);
}

static bool inspect_operator(api_ctx *api, api_case *c, api_reply *reply)
{
    reply->is_binary = false;
    return c->op ? describe_operator(c->op, reply)
                 : fail(&api->op, ERR_MALFORMED, "/model",
                        "there is nothing to inspect; give a model");
}

const api_verb verbs_model_run[] = {
    {"run", .answer = run, .is_for_models = true},
    {"shapes", .answer = shapes, .is_for_models = true},
    {"inspect", .answer = inspect_model, .is_for_models = true},
    {"inspect", "List a model's nodes and tensors, and what it needs that opserve lacks",
     inspect_operator},
    {0},
};
