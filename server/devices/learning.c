#include "server/devices/learning.h"

#include "api/case/profile.h"
#include "api/models/choices.h"
#include "ops/graph/step.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/identify/fit.h"
#include "ops/verify/identify/identify.h"

typedef struct {
    probed_device device; /* first, so that its `run` finds the rest */
    api_ctx *api;
    device_runner *runner;
} runner_device;

static device_answer run_on_runner(probed_device *self, const written_model *model,
                                   const char *purpose, tensor *outputs)
{
    const runner_device *d = (const runner_device *)self;
    const run_outcome outcome = runner_run(d->api, d->runner, model, purpose, outputs);
    return outcome == RUN_DONE     ? DEVICE_ANSWERED
           : outcome == RUN_BROKEN ? DEVICE_BROKEN
                                   : DEVICE_DECLINED;
}

bool subjects_of_bench(test_bench *bench, subject_list *subjects)
{
    op_ctx *ctx = &bench->api->op;
    const graph *g = bench->call.graph;
    tensor *values = declared_tensors(ctx, g);
    bool *is_probed = constant_nodes(ctx, g);
    if (!values || !is_probed)
        return false;
    for (size_t t = 0; t < g->tensor_count; t++)
        if (bench->values[t].data)
            take_value(&values[t], &bench->values[t]);
    for (size_t i = 0; i < g->node_count; i++) {
        const size_t output = g->nodes[i].outputs[0];
        is_probed[i] = !is_probed[i] && output != NOWHERE && bench->values[output].data;
    }
    return subjects_of_model(ctx, g, values, is_probed, subjects);
}

/* Counts the elements of the model's outputs that differ from the device's. False if the case's
 * arithmetic and profile do not run the model. */
static bool predict(test_bench *bench, const api_case *c, const tensor *theirs,
                    whole_model_check *check)
{
    op_ctx *ctx = &bench->api->op;
    model_call call = bench->call;
    const graph *g = call.graph;
    call.arithmetics = ctx_alloc(ctx, g->module->node_count, sizeof *call.arithmetics);
    if (!call.arithmetics || !choose_arithmetics(ctx, c, g->module, call.arithmetics) ||
        !model_run(bench->api, &call, tensor_mask(ctx, g, g->outputs, g->output_count), false))
        return false;
    *check = (whole_model_check){.has_run = true};
    for (size_t i = 0; i < g->output_count; i++) {
        const tensor *ours = &call.result.values[g->outputs[i]];
        const size_t wrong = count_different_elements(ours, &theirs[i], &check->largest_error);
        check->elements += tensor_count(ours);
        check->wrong_elements += wrong == CANNOT_RUN ? tensor_count(ours) : wrong;
    }
    return true;
}

/* A runtime that fuses nodes gives a model other bits than it gives each node alone. */
static bool try_runtimes(test_bench *bench, const tensor *theirs, identification *found)
{
    api_case c = *bench->stated;
    for (size_t a = 0; a < arithmetic_count(); a++) {
        const arithmetic_def *runtime = arithmetic_at(a);
        whole_model_check check;
        c.arithmetic = (op_arithmetic){runtime};
        if (!runtime->rewrite || !predict(bench, &c, theirs, &check) || check.wrong_elements > 0)
            continue;
        found->model = check;
        found->model.runtime = found->profile.base = runtime;
        for (size_t i = 0; i < found->profile.rule_count; i++)
            found->profile.rules[i] =
                (profile_rule){found->profile.rules[i].kind, .arithmetic = c.arithmetic};
        break;
    }
    return !ctx_is_exhausted(&bench->api->op);
}

static bool has_float_sums_only(const subject_list *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (!has_float_sums(&subjects->items[i]))
            return false;
    return true;
}

static bool check_whole_model(test_bench *bench, identification *found)
{
    op_ctx *ctx = &bench->api->op;
    api_case c = *bench->stated;
    case_profile followed = {found->profile};
    c.profile = &followed;
    c.arithmetic = (op_arithmetic){found->profile.base};
    test_bench profiled = *bench;
    profiled.stated = &c;
    part_trial trial;
    if (!whole_model(ctx, bench->call.graph, &trial.part) ||
        !try_part(&profiled, "the whole model", &trial))
        return false;
    if (!trial.has_run || !predict(bench, &c, trial.outputs, &found->model)) {
        found->model.refusal = ctx_printf(ctx, "%s", ctx->error.message);
        return !ctx_is_exhausted(ctx);
    }
    const bool is_float_model = has_float_sums_only(&found->subjects);
    found->model.is_within_tolerance = is_float_model && trial.result == TRIAL_RIGHT;
    return found->model.wrong_elements == 0 || is_float_model ||
           try_runtimes(bench, trial.outputs, found);
}

static bool check_something_ran(op_ctx *ctx, const subject_list *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (subjects->items[i].seen)
            return true;
    const char *words = subjects->items->refusal;
    return fail(ctx, ERR_UNSUPPORTED, "", "the device ran none of the probes%s%s",
                words ? ": " : "", words ? words : "; allow more runs with --max-runs");
}

bool learn_device(api_ctx *api, device_runner *runner, learning_limits limits, test_bench *bench,
                  identification *found)
{
    op_ctx *ctx = &api->op;
    runner_device d = {{run_on_runner, limits.most_runs, limits.most_model_bytes}, api, runner};
    const bool is_done = identify_subjects(ctx, &d.device, &found->subjects, bench ? 1 : 0) &&
                         check_something_ran(ctx, &found->subjects) &&
                         profile_of_subjects(ctx, &found->subjects, &found->profile) &&
                         (!bench || check_whole_model(bench, found));
    found->runs = runner->runs;
    return is_done;
}
