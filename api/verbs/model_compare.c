/* A device's dump held against the model: the first wrong node, and why it is wrong. */
#include <string.h>

#include "api/reports/model.h"
#include "api/reports/model_verdict.h"
#include "api/verb.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/search/confidence.h"

/* A QDQ group with no integer operator of its own is diagnosed at its QuantizeLinear. */
static bool rerun_kernel(op_ctx *ctx, model_verdict *v)
{
    const graph_plan *plan = v->dumped.call.plan;
    const localization *found = &v->found;
    size_t node = found->first_mismatch->node;
    if (found->is_fused &&
        !run_integer_kernel(ctx, plan, &found->on_own_inputs, &found->group, &v->run))
        return false;
    return v->run.op || node_needs_its_model(plan->graph, node) ||
           rerun_node(ctx, plan, &found->on_own_inputs, node, &v->run);
}

static bool diagnose_node(op_ctx *ctx, model_verdict *v)
{
    const judged_tensor *first = v->found.first_mismatch;
    v->detailed = first->own;
    v->unchecked = unchecked_nodes(ctx, &v->dumped.dump, &v->found, &v->unchecked_count);
    if (!v->unchecked || !rerun_kernel(ctx, v))
        return false;
    if (!v->run.op)
        return true;
    tensor_comparison *outputs = ctx_zeroed(ctx, v->run.node.output_count, sizeof *outputs);
    if (!outputs || !compare_tensors(ctx, &first->own.tolerance, &v->run.node.out[first->output],
                                     first->own.given, &v->run, &outputs[first->output]))
        return false;
    v->detailed = outputs[first->output];
    return diagnose(ctx, &v->run, outputs, &v->diagnosis);
}

static finding reused_buffer(const graph *g, const judged_tensor *j)
{
    finding f = {"reused-buffer", .explained = j->overall.mismatches};
    if (j->holds != NOWHERE)
        phrase_add(&f.detail, "It holds the bytes of %s",
                   quoted(graph_tensor_name(g, j->holds)).text);
    else
        phrase_add(&f.detail, "It holds foreign bytes, and yet later tensors are right");
    phrase_add(&f.detail,
               ": your runtime reused its buffer before the dump. Copy each tensor right "
               "after its node, or have the runtime preserve all tensors.");
    return f;
}

static bool has_cause(const findings *causes, const char *name)
{
    for (size_t i = 0; i < causes->count; i++)
        if (strcmp(causes->items[i].name, name) == 0)
            return true;
    return false;
}

/* An arithmetic that gives the dump has foretold the first mismatches among all of its elements. */
static bool whole_dump_decides(const model_verdict *v)
{
    size_t elements = 0, mismatches = v->found.first_mismatch->overall.off_count;
    for (size_t i = 0; i < v->found.count; i++)
        elements += v->found.tensors[i].overall.elements;
    return v->diagnosis.is_conclusive ||
           is_beyond_chance(bits_of_choice(elements, mismatches) + (double)mismatches,
                            arithmetic_count());
}

/* Puts what explains the whole dump before what explains its first wrong node. */
static bool add_model_causes(api_ctx *api, model_verdict *v)
{
    const judged_tensor *first = v->found.first_mismatch;
    const findings own = v->diagnosis.causes;
    findings all = {ctx_zeroed(&api->op, arithmetic_count() + own.count, sizeof(finding))};
    if (!all.items)
        return false;
    bool is_reused = first->origin == ORIGIN_REUSED_BUFFER;
    if (is_reused)
        all.items[all.count++] = reused_buffer(v->dumped.call.graph, first);
    for (size_t i = 0; i < v->runtimes.exact.count && !is_reused; i++)
        all.items[all.count++] = v->runtimes.exact.items[i];
    if (all.count + own.count == 0 && v->runtimes.near.count > 0)
        v->diagnosis.near_misses = v->runtimes.near;
    if (all.count == 0)
        return true;
    for (size_t i = 0; i < own.count; i++)
        if (!has_cause(&all, own.items[i].name))
            all.items[all.count++] = own.items[i];
    v->diagnosis.causes = all;
    v->diagnosis.is_conclusive = is_reused || whole_dump_decides(v);
    if (v->diagnosis.is_conclusive)
        v->diagnosis.next = NULL;
    v->diagnosis.near_misses.count = 0;
    return true;
}

static bool check_something_is_judged(op_ctx *ctx, const model_verdict *v)
{
    const localization *found = &v->found;
    const graph *g = v->dumped.call.graph;
    const json_t *ignored = v->dumped.names.ignored;
    for (size_t i = 0; i < found->count; i++)
        if (found->tensors[i].origin != ORIGIN_UNCHECKED)
            return true;
    if (found->count > 0)
        return fail(ctx, ERR_UNSUPPORTED, "/model",
                    "opserve cannot run the node behind %s, and you sent no tensor of a node that "
                    "can; add one",
                    quoted(graph_tensor_name(g, found->tensors->tensor)).text);
    if (json_array_size(ignored) > 0)
        return fail(ctx, ERR_INPUT_COUNT, "/dump_names",
                    "the model has no tensor %s, and there is nothing else to compare; `inspect` "
                    "lists every tensor, such as the output %s",
                    quoted(json_string_value(json_array_get(ignored, 0))).text,
                    quoted(graph_tensor_name(g, g->outputs[0])).text);
    return fail(ctx, ERR_DATA, "/outputs",
                "there is nothing to compare; give your values for an output or an inner tensor");
}

static bool compare(api_ctx *api, api_case *c, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    model_verdict v = {0};
    dump_call *d = &v.dumped;
    if (!case_to_dump_call(api, c, d) || !read_dump(api, d, NULL) ||
        !localize(ctx, &d->dump, &d->call.result, &d->rules, &v.found) ||
        !check_something_is_judged(ctx, &v) || !find_runtime_fits(api, d, &v.found, &v.runtimes))
        return false;
    if (v.found.first_mismatch && !(diagnose_node(ctx, &v) && add_model_causes(api, &v)))
        return false;
    reply_about_model(reply, c, &d->call);
    reply_model_verdict(reply, &v);
    return true;
}

const api_verb verbs_model_compare[] = {
    {"compare", .answer = compare, .is_for_models = true},
    {0},
};
