#include "ops/verify/identify/identify.h"

#include "ops/runtime/arithmetics.h"
#include "ops/verify/identify/fit.h"
#include "ops/verify/identify/probes.h"

enum {
    MOST_ROUNDS = 5,
    RUNS_KEPT_FOR_CONFIRMING = 4,
    SETS_SEARCHED_FOR_DISPUTES = 6,
    MOST_DISPUTES = 32,
};

/* NULL for a probe of a quantization that the subject's tables do not cover. */
static const op_arithmetic *arithmetic_for(op_ctx *ctx, const subject *s, const probe *p)
{
    const profile_rule *table = find_rule(ctx, s->tables, s->table_count, p->run.op, &p->run.call);
    return table ? &table->arithmetic : s->table_count > 0 ? NULL : &s->best;
}

typedef struct {
    size_t elements, wrong;
    double largest_error;
} score;

static score score_probes(op_ctx *ctx, const subject *s, const probe *probes)
{
    score total = {0};
    for (const probe *p = probes; p; p = p->next) {
        const op_arithmetic *arithmetic = p->observed ? arithmetic_for(ctx, s, p) : NULL;
        if (!arithmetic)
            continue;
        const size_t count = tensor_count(p->observed);
        size_t wrong = count_differences(ctx, p, arithmetic, p->observed, &total.largest_error);
        if (has_float_sums(s) && p->design != DESIGN_PRODUCTS &&
            float_sums_agree(ctx, p, arithmetic))
            wrong = 0;
        total.elements += count;
        total.wrong += wrong == CANNOT_RUN ? count : wrong;
    }
    return total;
}

static void keep_answered(subject *s, probe *probes)
{
    for (probe *p = probes, *next; p; p = next) {
        next = p->next;
        if (!p->observed)
            continue;
        probe **place = &s->seen;
        while (*place && (*place)->run.node.work <= p->run.node.work)
            place = &(*place)->next;
        p->next = *place;
        *place = p;
    }
}

static bool fit(op_ctx *ctx, subject *s)
{
    if (!(has_float_sums(s) ? fit_floats : fit_codes)(ctx, s))
        return false;
    const score seen = score_probes(ctx, s, s->seen);
    s->status = seen.wrong == 0 ? SUBJECT_FITTED : SUBJECT_UNEXPLAINED;
    s->elements = seen.elements;
    s->wrong_elements = seen.wrong;
    s->largest_error = seen.largest_error;
    return true;
}

static bool survives(op_ctx *ctx, const op_arithmetic *rival, const probe *probes)
{
    for (const probe *p = probes; p; p = p->next)
        if (p->observed && is_cheap(p) && count_differences(ctx, p, rival, p->observed, NULL) > 0)
            return false;
    return true;
}

static bool learn(op_ctx *ctx, subject *s, probe *probes)
{
    const bool has_rules = s->status == SUBJECT_FITTED;
    const score fresh = has_rules ? score_probes(ctx, s, probes) : (score){0};
    const bool is_confirmed = has_rules && fresh.elements > 0 && fresh.wrong == 0;
    size_t kept = 0;
    for (size_t i = 0; is_confirmed && i < s->rival_count; i++)
        if (survives(ctx, &s->rivals[i], probes))
            s->rivals[kept++] = s->rivals[i];
    keep_answered(s, probes);
    if (!is_confirmed)
        return !s->seen || (has_rules && fresh.elements == 0) || fit(ctx, s);
    s->status = SUBJECT_CONFIRMED;
    s->rival_count = kept;
    s->elements += fresh.elements;
    s->fresh_elements = fresh.elements;
    return ctx_check_memory(ctx);
}

/* Marks the rivals that give other results than the best on this probe. False if there is none. */
static bool settles_dispute(op_ctx *ctx, const subject *s, const probe *p, bool *is_disputed)
{
    const arena_mark before = ctx->arena->top;
    op_call call = p->run.call;
    call.arithmetic = s->best;
    op_node best;
    bool settles = false;
    const bool runs = is_cheap(p) && node_run(ctx, p->run.op, &call, &best);
    for (size_t i = 0; runs && i < s->rival_count; i++) {
        const size_t wrong =
            is_disputed[i] ? 0 : count_differences(ctx, p, &s->rivals[i], best.out, NULL);
        if (wrong > 0 && wrong != CANNOT_RUN)
            settles = is_disputed[i] = true;
    }
    arena_rewind(ctx->arena, before);
    return settles;
}

/* Drawing a probe costs far less than a run of the device, so many more are drawn, and those are
 * sent on which the rivals part from the best. */
static bool add_disputes(op_ctx *ctx, const subject *s, uint64_t round, probe **probes)
{
    bool is_disputed[MOST_RIVALS] = {0};
    probe **end = probes;
    for (; *end; end = &(*end)->next)
        settles_dispute(ctx, s, *end, is_disputed);
    subject generated = *s;
    generated.own = NULL;
    size_t added = 0;
    for (uint64_t set = 1; set <= SETS_SEARCHED_FOR_DISPUTES; set++) {
        probe *drawn;
        if (!design_probes(ctx, &generated, round + set * MOST_ROUNDS, &drawn))
            return false;
        for (; drawn && added < MOST_DISPUTES; drawn = drawn->next) {
            if (!settles_dispute(ctx, s, drawn, is_disputed))
                continue;
            if (!append_probe(ctx, s, drawn->design, &drawn->run.call, &end))
                return false;
            added++;
        }
    }
    return true;
}

static bool is_open(const subject *s)
{
    return s->status == SUBJECT_UNTRIED || s->status == SUBJECT_FITTED;
}

static bool design_round(op_ctx *ctx, const subject_list *subjects, uint64_t round, probe **probes)
{
    for (size_t i = 0; i < subjects->count; i++) {
        const subject *s = &subjects->items[i];
        const bool has_disputes = s->rival_count > 0 && registry_default(s->kind.op)->rescales;
        probes[i] = NULL;
        if (is_open(s) && !(design_probes(ctx, s, round, &probes[i]) &&
                            (!has_disputes || add_disputes(ctx, s, round, &probes[i]))))
            return false;
    }
    return true;
}

bool identify_subjects(op_ctx *ctx, probed_device *device, subject_list *subjects,
                       size_t spared_runs)
{
    probe **probes = ctx_alloc(ctx, subjects->count, sizeof(probe *));
    for (uint64_t round = 0; probes && round < MOST_ROUNDS && device->runs_left > spared_runs;
         round++) {
        const size_t half = (device->runs_left - spared_runs) / 2;
        const size_t kept = half < RUNS_KEPT_FOR_CONFIRMING ? half : RUNS_KEPT_FOR_CONFIRMING;
        if (!design_round(ctx, subjects, round, probes) ||
            !send_probes(ctx, device, subjects, probes, spared_runs + (round == 0 ? kept : 0)))
            return false;
        for (size_t i = 0; i < subjects->count; i++)
            if (probes[i] && !learn(ctx, &subjects->items[i], probes[i]))
                return false;
    }
    return probes != NULL;
}

bool subject_fits_runtime(const subject *s, const arithmetic_def *runtime)
{
    if (s->status < SUBJECT_FITTED || s->table_count > 0)
        return false;
    for (size_t i = 0; i < s->rival_count; i++)
        if (arithmetic_is(&s->rivals[i], runtime))
            return true;
    return arithmetic_is(&s->best, runtime);
}

/* The first of the named arithmetics that fit the most subjects. */
static const arithmetic_def *commonest_runtime(const subject_list *subjects)
{
    const arithmetic_def *commonest = &reference_arithmetic;
    size_t most = 0;
    for (size_t a = 0; a < arithmetic_count(); a++) {
        size_t count = 0;
        for (size_t i = 0; i < subjects->count; i++)
            count += subject_fits_runtime(&subjects->items[i], arithmetic_at(a));
        if (count > most) {
            most = count;
            commonest = arithmetic_at(a);
        }
    }
    return commonest;
}

bool profile_of_subjects(op_ctx *ctx, const subject_list *subjects, device_profile *profile)
{
    size_t room = subjects->count;
    for (size_t i = 0; i < subjects->count; i++)
        room += subjects->items[i].table_count;
    *profile = (device_profile){ctx_alloc(ctx, room, sizeof(profile_rule)), 0,
                                commonest_runtime(subjects)};
    for (const subject *s = subjects->items;
         profile->rules && s < subjects->items + subjects->count; s++) {
        if (s->status < SUBJECT_UNEXPLAINED)
            continue;
        for (size_t i = 0; i < s->table_count; i++) {
            profile->rules[profile->rule_count] = s->tables[i];
            profile->rules[profile->rule_count++].is_inexact = s->status != SUBJECT_CONFIRMED;
        }
        profile->rules[profile->rule_count++] = (profile_rule){
            s->kind,
            .arithmetic =
                subject_fits_runtime(s, profile->base) ? (op_arithmetic){profile->base} : s->best,
            .is_inexact = s->status != SUBJECT_CONFIRMED || s->table_count > 0};
    }
    return profile->rules != NULL;
}
