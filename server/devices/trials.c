#include "server/devices/trials.h"

#include "api/case/file.h"
#include "api/verb.h"
#include "server/model_files.h"

/* Everything that opserve can compute: the tensors of nodes that need none which it lacks. */
static bool run_reference(test_bench *bench)
{
    op_ctx *ctx = &bench->api->op;
    model_call *call = &bench->call;
    const graph *g = call->graph;
    const bool *is_runnable = runnable_nodes(ctx, g);
    bool *wanted = tensor_mask(ctx, g, NULL, 0);
    bench->values = ctx_zeroed(ctx, g->tensor_count, sizeof(tensor));
    if (!is_runnable || !wanted || !bench->values)
        return false;
    for (size_t t = 0; t < g->tensor_count; t++)
        wanted[t] = g->tensors[t].producer != NOWHERE && is_runnable[g->tensors[t].producer];
    /* A node may yet refuse its inputs. The device's own tensors then have to serve. */
    const bool has_run = model_run(bench->api, call, wanted, false);
    if (!has_run && ctx_is_exhausted(ctx))
        return false;
    for (size_t t = 0; has_run && t < g->tensor_count; t++)
        if (wanted[t])
            bench->values[t] = call->result.values[t];
    for (size_t i = 0; i < g->input_count; i++)
        bench->values[g->inputs[i]] = call->inputs[i];
    return true;
}

bool bench_open(api_ctx *api, api_case *c, device_runner *runner, test_bench *bench)
{
    *bench = (test_bench){api, runner, c, .notes = json_array()};
    return read_case_model(&api->op, c, &bench->file) &&
           case_to_model_call(api, c, VALUES_REQUIRED, &bench->call) && run_reference(bench);
}

static bool add_tensor(api_ctx *api, const char *name, const tensor *values, case_tensor *list,
                       size_t *count)
{
    case_tensor *t = &list[(*count)++];
    *t = (case_tensor){.tensor = {name, "/outputs", .shape.rank = RANK_UNKNOWN}};
    if (!tensor_is_container(values))
        return case_tensor_fill(api, t,
                                &(tensor_source){.file_name = "{outputs}", .tensor = values});
    t->tensor = *values;
    t->tensor.name = name;
    return t->has_shape = true;
}

/* The dump holds what the part was fed too, so that its nodes are judged on just those values. */
bool judge_trial(api_ctx *api, const test_bench *bench, const part_trial *trial, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    const model_part *part = &trial->part;
    const graph *g = part->graph;
    api_case c = *bench->stated;
    c.input_count = c.output_count = 0;
    c.inputs = ctx_alloc(ctx, g->input_count, sizeof(case_tensor));
    c.outputs = ctx_alloc(ctx, part->input_count + part->output_count, sizeof(case_tensor));
    bool is_whole = c.inputs && c.outputs;
    for (const size_t *t = g->inputs; is_whole && t < g->inputs + g->input_count; t++)
        is_whole =
            add_tensor(api, graph_tensor_name(g, *t), &bench->values[*t], c.inputs, &c.input_count);
    for (const size_t *t = part->inputs; is_whole && t < part->inputs + part->input_count; t++)
        is_whole = g->tensors[*t].producer == NOWHERE ||
                   add_tensor(api, graph_tensor_name(g, *t), &bench->values[*t], c.outputs,
                              &c.output_count);
    for (size_t i = 0; is_whole && i < part->output_count; i++)
        is_whole =
            g->tensors[part->outputs[i]].producer == NOWHERE ||
            add_tensor(api, trial->outputs[i].name, &trial->outputs[i], c.outputs, &c.output_count);
    *reply = (api_reply){ctx};
    return is_whole && verb_answer(api, verb_find("compare"), &c, reply);
}

/* The node of the main graph that holds node `number` of the module, or is it. */
static size_t outer_node(const graph *g, size_t number)
{
    const graph_module *module = g->module;
    for (size_t at = module->node_count; number >= g->node_count && at-- > 0;) {
        const graph_node *caller = module->nodes[at];
        for (size_t i = 0; i < caller->subgraph_count; i++) {
            const graph *callee = module->graphs[caller->subgraphs[i]];
            if (number - callee->first_node < callee->node_count)
                return outer_node(g, at);
        }
    }
    return smaller(number, g->node_count - 1);
}

static void read_verdict(const api_reply *reply, part_trial *trial)
{
    const graph *g = trial->part.graph;
    const json_t *first = json_object_get(reply->root, "first_mismatch");
    trial->result = reply->is_mismatch ? TRIAL_WRONG : TRIAL_RIGHT;
    if (!reply->is_mismatch)
        return;
    const char *name = json_string_value(json_object_get(first, "tensor"));
    const size_t written = name ? graph_find(g, name) : NOWHERE;
    const size_t culprit =
        outer_node(g, (size_t)json_integer_value(json_object_get(first, "node")));
    const json_t *fused = json_object_get(first, "fused_nodes");
    trial->writer = written != NOWHERE && g->tensors[written].producer != NOWHERE
                        ? g->tensors[written].producer
                        : culprit;
    trial->blamed[culprit] = trial->blamed[trial->writer] = true;
    for (size_t i = 0; i < json_array_size(fused); i++)
        trial->blamed[outer_node(g, (size_t)json_integer_value(json_array_get(fused, i)))] = true;
}

/* Copies them out of the trial's own memory. */
static bool keep_outputs(test_bench *bench, part_trial *trial)
{
    const model_part *part = &trial->part;
    for (size_t i = 0; i < part->output_count; i++) {
        tensor *given = &trial->outputs[i], *known = &bench->values[part->outputs[i]];
        tensor kept = *given;
        if (!tensor_allocate(&bench->api->op, &kept))
            return false;
        for (size_t k = 0; kept.dtype == DT_BYTES && k < tensor_count(&kept); k++)
            if (!element_set_string(&bench->api->op, kept.data, k, tensor_string(given, k)))
                return false;
        if (kept.dtype != DT_BYTES && tensor_bytes(&kept) > 0)
            memcpy(kept.data, given->data, tensor_bytes(&kept));
        *given = kept;
        *known = known->data ? *known : kept;
    }
    return true;
}

static bool check_can_feed(op_ctx *ctx, const test_bench *bench, const model_part *part)
{
    for (const size_t *t = part->inputs; t < part->inputs + part->input_count; t++)
        if (!bench->values[*t].data)
            return fail(ctx, ERR_UNSUPPORTED, "", "neither opserve nor the device has given %s",
                        quoted(graph_tensor_name(part->graph, *t)).text);
    return true;
}

static run_outcome run_and_judge(api_ctx *own, test_bench *bench, const char *purpose,
                                 part_trial *trial)
{
    written_model model;
    api_reply reply;
    if (!check_can_feed(&own->op, bench, &trial->part) ||
        !write_part(&own->op, bench->file, &trial->part, bench->values, &model))
        return RUN_FAILED;
    const run_outcome outcome = runner_run(own, bench->runner, &model, purpose, trial->outputs);
    if (outcome != RUN_DONE)
        return outcome;
    if (!keep_outputs(bench, trial)) {
        own->op.error = bench->api->op.error;
        return RUN_BROKEN;
    }
    trial->has_run = true;
    if (!judge_trial(own, bench, trial, &reply))
        return RUN_FAILED;
    read_verdict(&reply, trial);
    return RUN_DONE;
}

bool try_part(test_bench *bench, const char *purpose, part_trial *trial)
{
    op_ctx *ctx = &bench->api->op;
    *trial = (part_trial){trial->part, TRIAL_UNTOLD,
                          .outputs = ctx_alloc(ctx, trial->part.output_count, sizeof(tensor)),
                          .blamed = ctx_zeroed(ctx, trial->part.graph->node_count, sizeof(bool))};
    if (!trial->outputs || !trial->blamed)
        return false;
    arena memory;
    api_ctx own;
    arena_init(&memory, NULL, bench->api->env->limits.max_request_memory);
    api_begin(&own, bench->api->env, &memory);
    own.op.team = ctx->team;
    const run_outcome outcome = run_and_judge(&own, bench, purpose, trial);
    api_end(&own);
    arena_release(&memory);
    if (outcome == RUN_DONE)
        return true;
    ctx->error = trial->reason = own.op.error;
    const char *note = ctx_printf(ctx, "A run of %s told nothing: %s", purpose,
                                  error_with_flag(&trial->reason).message);
    json_array_append_new(bench->notes, note ? json_printable(ctx, note) : NULL);
    return outcome != RUN_BROKEN;
}
