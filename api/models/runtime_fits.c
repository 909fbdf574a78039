#include "api/models/runtime_fits.h"

#include <limits.h>
#include <stdlib.h>

#include "api/models/survey.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/match.h"

static bool could_have_run_it(const model_call *call, const arithmetic_def *arithmetic)
{
    bool is_other = false;
    for (size_t i = 0; i < call->graph->node_count; i++) {
        if (call->result.stepped_over[i] ||
            (call->result.ran[i] && !node_has_arithmetic(call->graph, i, arithmetic)))
            return false;
        is_other |= call->result.ran[i] && !arithmetic_is(&call->arithmetics[i], arithmetic);
    }
    return is_other;
}

/* It stops counting above `most`. */
static size_t count_mismatches(const judged_tensor *j, const graph_result *result, size_t most)
{
    const tensor *ours = &result->values[j->tensor], *given = j->overall.given;
    if (!tensors_pair_up(ours, given))
        return most + 1;
    size_t count = 0;
    for (size_t at = next_mismatch(&j->overall.tolerance, ours, given, 0);
         at < tensor_count(ours) && count <= most;
         at = next_mismatch(&j->overall.tolerance, ours, given, at + 1))
        count++;
    return count;
}

/* Takes what the model's own run has for every node but a few. */
typedef struct {
    run_observer observer;
    const graph *graph;
    const tensor *values;
    bool *must_run; /* by node */
} shortcut;

static bool supply_unless_suspect(run_observer *self, size_t index, graph_result *result)
{
    const shortcut *s = (const shortcut *)self;
    const graph_node *node = &s->graph->nodes[index];
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && !s->must_run[index])
            take_value(&result->values[*t], &s->values[*t]);
    return !s->must_run[index];
}

static bool go_on(run_observer *self, op_ctx *ctx, size_t index, graph_result *result)
{
    return true;
}

typedef struct {
    const dump_call *d;
    const localization *found;
    runtime_survey runtimes;
    /* If the first wrong tensor follows others of the dump: the nodes from those to it. A runtime
     * that fails there need not run the rest. */
    shortcut suspects;
    const bool *first_wrong; /* by tensor */
} search;

static bool find_suspects(op_ctx *ctx, search *s)
{
    const localization *found = s->found;
    const graph *g = s->d->call.graph;
    if (!found->first_mismatch || found->first_mismatch == found->tensors)
        return true;
    size_t count;
    const size_t *unchecked = unchecked_nodes(ctx, &s->d->dump, found, &count);
    s->suspects = (shortcut){{go_on, supply_unless_suspect},
                             g,
                             found->on_own_inputs.read,
                             ctx_zeroed(ctx, g->node_count, sizeof(bool))};
    s->first_wrong = tensor_mask(ctx, g, &found->first_mismatch->tensor, 1);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t index = 0; index < g->node_count; index++)
        s->suspects.must_run[index] = index == found->first_mismatch->node ||
                                      (found->is_fused && qdq_group_has(g, &found->group, index));
    for (size_t i = 0; i < count; i++)
        s->suspects.must_run[unchecked[i]] = true;
    return true;
}

/* Floats that match may still differ, so only integers can rule a runtime out this way. */
static bool passes_suspects(op_ctx *ctx, search *s, const model_call *other)
{
    const judged_tensor *first = s->found->first_mismatch;
    if (!s->first_wrong || other->plan->rewritten || dtype_is_float(first->overall.given->dtype))
        return true;
    const run_request request = {other->inputs, s->first_wrong, .observer = &s->suspects.observer};
    graph_result result;
    return graph_execute(ctx, other->plan, &request, &result) &&
           count_mismatches(first, &result, 0) == 0;
}

/* How many elements of the dump runtime `index` does not give; above `most` if it cannot tell. */
static size_t try_runtime(api_ctx *api, search *s, size_t index, size_t most)
{
    op_ctx *ctx = &api->op;
    const bool *wanted = s->d->dump.wanted;
    model_call other;
    if (!survey_plan(api, &s->runtimes, index, wanted, &other) ||
        !passes_suspects(ctx, s, &other) ||
        !survey_run(ctx, &s->runtimes, index, wanted, false, &other))
        return most + 1;
    for (size_t i = 0; i < other.graph->node_count; i++)
        if (other.result.fell_back[i] || other.result.stepped_over[i])
            return most + 1;
    size_t count = 0;
    for (size_t i = 0; i < s->found->count && count <= most; i++)
        count += count_mismatches(&s->found->tensors[i], &other.result, most - count);
    return count;
}

static finding describe(const arithmetic_def *arithmetic, size_t explained, size_t left)
{
    finding f = {arithmetic->name,      .explained = explained,        .mismatches = left,
                 .is_arithmetic = true, .arithmetic.base = arithmetic, .is_whole_model = left == 0};
    phrase_add(&f.detail,
               left == 0 ? "The whole model in the %s arithmetic gives every tensor that you sent."
                         : "The whole model comes closer in that arithmetic. Compare again with "
                           "arithmetic=%s, to see whether the rest is noise.",
               arithmetic->name);
    return f;
}

static int likelihood(const finding *fit)
{
    const arithmetic_def *arithmetic = fit->arithmetic.base;
    return arithmetic == &reference_arithmetic ? INT_MAX : arithmetic->popularity;
}

/* The verdict names the first. */
static int likeliest_first(const void *a, const void *b)
{
    const int x = likelihood(a), y = likelihood(b);
    return (x < y) - (x > y);
}

bool find_runtime_fits(api_ctx *api, const dump_call *d, const localization *found,
                       runtime_fits *fits)
{
    op_ctx *ctx = &api->op;
    size_t mismatches = 0;
    bool differs = false;
    for (const judged_tensor *j = found->tensors; j < found->tensors + found->count; j++) {
        mismatches += j->overall.mismatches;
        differs |= !comparison_matches(&j->overall);
    }
    *fits = (runtime_fits){{ctx_alloc(ctx, arithmetic_count(), sizeof(finding))},
                           {ctx_alloc(ctx, 1, sizeof(finding))}};
    search s = {d, found};
    if (!differs)
        return ctx_check_memory(ctx);
    if (!ctx_check_memory(ctx) || !survey_start(ctx, &d->call, could_have_run_it, &s.runtimes) ||
        !find_suspects(ctx, &s))
        return false;
    size_t most = mismatches / 2;
    for (size_t i = 0; i < s.runtimes.count; i++) {
        const arena_mark before = ctx->arena->top;
        const size_t left = try_runtime(api, &s, i, most);
        arena_rewind(ctx->arena, before);
        if (!ctx_check_memory(ctx) || !ctx_check_time(ctx))
            return false;
        if (left > most)
            continue;
        findings *list = left == 0 ? &fits->exact : &fits->near;
        fits->near.count = 0;
        list->items[list->count++] = describe(s.runtimes.arithmetics[i], mismatches - left, left);
        most = left == 0 ? 0 : left - 1;
    }
    qsort(fits->exact.items, fits->exact.count, sizeof(finding), likeliest_first);
    return true;
}
