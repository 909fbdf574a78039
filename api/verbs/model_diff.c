/* The model as the case runs it, against the whole model in each named arithmetic. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/models/survey.h"
#include "api/models/unrolled_call.h"
#include "api/reports/model_diff.h"
#include "api/verb.h"
#include "ops/graph/scratch.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/match.h"

typedef struct {
    model_call base;
    const bool *wanted;
    runtime_survey runtimes;
    divergence *found; /* by runtime */
    tensor **outputs; /* by runtime that leads a group: copies of the tensors that the case lists */
    op_ctx keeper;    /* for those copies */
} diff_job;

/* Most of a quantized model's elements come this way, once for each runtime. */
static void measure_bytes(const tensor *ours, const tensor *theirs, tensor_gap *found)
{
    const uint8_t flip = ours->dtype == DT_I8 ? 0x80 : 0, *a = ours->data, *b = theirs->data;
    size_t mismatches = 0;
    int worst = 0;
    for (size_t i = found->first, count = tensor_count(ours); i < count; i++) {
        const int distance = abs((a[i] ^ flip) - (b[i] ^ flip));
        mismatches += distance > 0;
        worst = distance > worst ? distance : worst;
    }
    found->mismatches = mismatches;
    found->worst = worst;
}

static tensor_gap measure_gap(const tensor *ours, const tensor *theirs)
{
    const op_tolerance equal_bits = {0};
    size_t count = tensor_count(ours);
    if (!shape_equal(&ours->shape, &theirs->shape))
        return (tensor_gap){count, 0, INFINITY, true};
    tensor_gap found = {.first = count, .is_measured = true};
    if (ours->data != theirs->data)
        found.first = next_mismatch(&equal_bits, ours, theirs, 0);
    if (dtype_in(ours->dtype, ON_I8 | ON_U8)) {
        measure_bytes(ours, theirs, &found);
        return found;
    }
    for (size_t i = found.first; i < count; i++) {
        if (ulp_distance(ours->dtype, ours->data, theirs->data, i) == 0)
            continue;
        found.mismatches++;
        found.worst = fmax(found.worst, fabs(tensor_real(ours, i) - tensor_real(theirs, i)));
    }
    return found;
}

static void measure_gaps(const diff_job *job, const model_call *other, divergence *d)
{
    const model_call *base = &job->base;
    const graph *g = base->graph;
    bool has_fallbacks = false;
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        d->fell_back[index] = other->result.fell_back[index];
        has_fallbacks |= d->fell_back[index] || base->result.fell_back[index];
        for (size_t i = 0; base->result.ran[index] && i < node->output_count; i++) {
            size_t t = node->outputs[i];
            if (t == NOWHERE || !(job->wanted[t] || (plan_keeps_tensor(base->plan, t) &&
                                                     plan_keeps_tensor(other->plan, t))))
                continue;
            const tensor *theirs = &other->result.values[t];
            d->gaps[t] = measure_gap(&base->result.values[t], theirs);
            if (d->first != NOWHERE || d->gaps[t].mismatches == 0 || tensor_count(theirs) == 0)
                continue;
            d->first = t;
            d->their_element = element_bits(theirs->dtype, theirs->data, d->gaps[t].first);
        }
    }
    d->is_match = d->first == NOWHERE && !has_fallbacks;
}

static bool have_same_gaps(const graph *g, const divergence *a, const divergence *b)
{
    for (size_t t = 0; t < g->tensor_count; t++)
        if (a->gaps[t].mismatches != b->gaps[t].mismatches ||
            a->gaps[t].worst != b->gaps[t].worst ||
            (a->gaps[t].mismatches > 0 && a->gaps[t].first != b->gaps[t].first))
            return false;
    return memcmp(a->fell_back, b->fell_back, g->node_count * sizeof(bool)) == 0;
}

/* Two runtimes agree if they give the same outputs, and part from the base alike at every node. */
static bool agrees_with(const diff_job *job, size_t leader, size_t index, const tensor *values)
{
    const model_call *base = &job->base;
    if (job->found[leader].leader != leader || job->found[leader].refusal ||
        !have_same_gaps(base->graph, &job->found[leader], &job->found[index]))
        return false;
    for (size_t i = 0; i < base->listed_count; i++) {
        const tensor *kept = &job->outputs[leader][i];
        if (kept->data && measure_gap(kept, &values[base->listed[i]]).mismatches > 0)
            return false;
    }
    return true;
}

static void join_group(diff_job *job, size_t index, const tensor *values)
{
    const model_call *base = &job->base;
    divergence *d = &job->found[index];
    for (size_t leader = 0; leader < index && d->leader == index; leader++)
        d->leader = agrees_with(job, leader, index, values) ? leader : index;
    if (d->leader != index)
        return;
    tensor *copies = ctx_zeroed(&job->keeper, base->listed_count, sizeof *copies);
    for (size_t i = 0; copies && i < base->listed_count; i++) {
        const tensor *own = &values[base->listed[i]];
        if (d->gaps[base->listed[i]].mismatches > 0 && dtype_in(own->dtype, ON_ALL | ON_NARROW)) {
            copies[i] = *own;
            copies[i].data = ctx_copy(&job->keeper, own->data, tensor_bytes(own));
        }
    }
    job->outputs[index] = copies;
}

static bool note_refusal(op_ctx *ctx, diff_job *job, size_t index)
{
    divergence *d = &job->found[index];
    if (ctx->error.code != ERR_MODEL && ctx->error.code != ERR_UNSUPPORTED)
        return error_prefix(ctx, d->arithmetic->name);
    d->refusal = ctx_printf(ctx, "%s", ctx->error.message);
    for (size_t other = index; d->refusal && other-- > 0;)
        if (job->found[other].refusal && strcmp(job->found[other].refusal, d->refusal) == 0)
            d->leader = other;
    return d->refusal != NULL;
}

static bool run_other(api_ctx *api, diff_job *job, size_t index)
{
    op_ctx *ctx = &api->op;
    const graph *g = job->base.graph;
    divergence *d = &job->found[index];
    *d = (divergence){job->runtimes.arithmetics[index],
                      .gaps = ctx_zeroed(ctx, g->tensor_count, sizeof(tensor_gap)),
                      .fell_back = ctx_zeroed(ctx, g->node_count, sizeof(bool)), .first = NOWHERE,
                      .leader = index};
    if (!d->gaps || !d->fell_back)
        return false;
    arena_mark before = ctx->arena->top;
    model_call other;
    bool has_run = survey_plan(api, &job->runtimes, index, job->wanted, &other) &&
                   survey_run(ctx, &job->runtimes, index, job->wanted, true, &other);
    if (has_run) {
        measure_gaps(job, &other, d);
        join_group(job, index, other.result.values);
    }
    arena_rewind(ctx->arena, before);
    return has_run ? ctx_check_memory(ctx) && ctx_check_time(ctx) : note_refusal(ctx, job, index);
}

static bool is_worth_trying(const model_call *base, const arithmetic_def *arithmetic)
{
    bool differs = false, is_offered = false;
    for (size_t i = 0; i < base->graph->node_count; i++) {
        differs |= base->result.ran[i] && !arithmetic_is(&base->arithmetics[i], arithmetic);
        is_offered |= base->result.ran[i] && node_has_arithmetic(base->graph, i, arithmetic);
    }
    return differs && is_offered;
}

static bool diff(api_ctx *api, api_case *c, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    diff_job job = {.keeper = *ctx};
    model_call *base = &job.base;
    if (!case_to_stepped_call(api, c, VALUES_REQUIRED, base) ||
        ((base->steps > 0 || call_looks_inside(c, base)) && !unroll_call(api, c, base)))
        return false;
    job.wanted = tensor_mask(ctx, base->graph, base->listed, base->listed_count);
    if (!model_run(api, base, job.wanted, true) ||
        !survey_start(ctx, base, is_worth_trying, &job.runtimes))
        return false;
    job.found = ctx_alloc(ctx, job.runtimes.count, sizeof *job.found);
    job.outputs = ctx_alloc(ctx, job.runtimes.count, sizeof(tensor *));
    job.keeper.arena = nested_arena(ctx);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t i = 0; i < job.runtimes.count; i++)
        if (!run_other(api, &job, i))
            return false;
    reply_about_model(reply, c, base);
    reply_model_diff(reply, base, arithmetic_name(&c->arithmetic), job.found, job.runtimes.count);
    return true;
}

const api_verb verbs_model_diff[] = {
    {"diff", .answer = diff, .is_for_models = true},
    {0},
};
