/* Ranks what the search found, and sorts it into causes and possibilities. */
#include "ops/verify/diagnose.h"

#include <stdlib.h>
#include <string.h>

#include "ops/verify/hypotheses/known.h"
#include "ops/verify/search/confidence.h"
#include "ops/verify/search/decide.h"
#include "ops/verify/search/finding.h"
#include "ops/verify/search/near_misses.h"
#include "ops/verify/search/patterns.h"

enum {
    PATTERNS = 2,
    MOST_LISTED = 6,    /* besides the fixed causes */
    FEWEST_IN_PART = 3, /* mismatches, to speak of a second path */
};

typedef struct {
    finding finding;
    const candidate *candidate; /* NULL for a pattern */
    bool is_conclusive, is_fitted;
    size_t rank;
} explanation;

typedef struct {
    explanation *items;
    size_t count;
} explanations;

/* Tiers of the ranking. Within one, the order is that of the hypotheses. */
enum {
    TIER_LEADING,
    TIER_FIXED,
    TIER_FOREIGN_RUNTIME,
    TIER_OTHER,
    TIER_MORE_RUNTIMES,
    TIER_FITTED,
    TIER_PATTERN
};

static const hypothesis *hypothesis_of(const explanation *x)
{
    return x->candidate ? x->candidate->guess.changes[0].hypothesis : NULL;
}

static size_t rank_in(size_t tier, size_t place)
{
    return tier * MAX_HYPOTHESES * MAX_FITS + place;
}

static int by_rank(const void *a, const void *b)
{
    size_t x = ((const explanation *)a)->rank, y = ((const explanation *)b)->rank;
    return (x > y) - (x < y);
}

static bool has_exact_fit(const search *s)
{
    for (size_t i = 0; i < s->fit_count; i++)
        if (score_is_exact(&s->fits[i].score))
            return true;
    return false;
}

static bool descends_from(const arithmetic_def *child, const arithmetic_def *parent)
{
    for (size_t i = 0; i < MAX_PARENTS; i++)
        if (child->parents[i] == parent)
            return true;
    return parent == child || parent == &reference_arithmetic;
}

/* A case that names its runtime makes another build of that one likelier than a foreign one. */
static bool is_foreign(const search *s, const explanation *x)
{
    const arithmetic_def *own = arithmetic_base(&s->whole->run->call.arithmetic),
                         *other = arithmetic_base(&x->finding.arithmetic);
    return !descends_from(own, other) && !descends_from(other, own);
}

/* Of those that tie, one real runtime leads. The other runtimes wait behind the mistakes, which
 * say more than a list of names would. */
static size_t tier_of(const search *s, const explanation *x, bool *has_runtime)
{
    bool is_runtime = hypothesis_of(x)->kind == KIND_RUNTIMES || x->finding.known;
    if (is_runtime && (x->finding.is_fixed || !*has_runtime)) {
        *has_runtime = true;
        return x->finding.is_fixed || !is_foreign(s, x) ? TIER_LEADING : TIER_FOREIGN_RUNTIME;
    }
    if (hypothesis_of(x)->kind == KIND_RUNTIMES)
        return TIER_MORE_RUNTIMES;
    return x->finding.is_fixed ? TIER_FIXED : x->is_fitted ? TIER_FITTED : TIER_OTHER;
}

static bool explain_fits(const search *s, explanations *list)
{
    surprise seen = measure_surprise(s->whole);
    bool needs_exact = has_exact_fit(s), has_runtime = false;
    for (const candidate *c = s->fits; c < s->fits + s->fit_count; c++) {
        explanation *x = &list->items[list->count];
        freedom taken = {0};
        *x = (explanation){.candidate = c};
        if (needs_exact && !score_is_exact(&c->score))
            continue;
        if (!describe_candidate(s->whole, c, &x->finding, &taken))
            return false;
        double bits = seen.bits * (1 - taken.trusted_share) - taken.constants * seen.bits_per_value;
        x->is_conclusive = is_beyond_chance(bits, s->rival_count);
        x->is_fitted = taken.constants > 0;
        /* With enough freedom anything fits, and saying so would only mislead. */
        bool is_empty = c->guess.count > 1 ? !x->is_conclusive
                                           : hypothesis_of(x)->kind != KIND_ATTRIBUTES &&
                                                 (size_t)taken.constants >= s->whole->mismatches;
        if (!x->finding.name || is_empty)
            continue;
        size_t place = (size_t)(hypothesis_of(x) - hypotheses) * MAX_FITS + list->count++;
        x->rank = rank_in(tier_of(s, x, &has_runtime), place);
    }
    return true;
}

/* A kernel may have a mistake on one of its paths only: in a remainder loop, or at a tile's edge.
 * Since the guess may then be right or wrong at any element, only the errors' sizes count for it.
 */
static bool explain_in_part(search *s, explanations *list)
{
    const evidence *e = s->whole;
    candidate *c = &s->partial;
    explanation x = {.candidate = c, .is_conclusive = true};
    freedom taken;
    size_t tried = 0;
    for (mistake_kind kind = 0; kind < MISTAKE_KINDS; kind++)
        tried += s->tried[kind];
    if (!c->score.applies || e->mismatches < FEWEST_IN_PART ||
        !is_beyond_chance(measure_surprise(e).bits_of_sizes, tried))
        return true;
    if (!score_guess(e, &c->guess, NULL, SCORE_SAMPLE, &c->score))
        return false;
    if (c->score.sampled_unexplained > 0)
        return true;
    if (!score_guess(e, &c->guess, NULL, SCORE_ALL, &c->score))
        return false;
    if (!c->score.applies || c->score.unexplained > 0 || c->score.misses == 0)
        return true;
    if (!describe_candidate(e, c, &x.finding, &taken))
        return false;
    if (!x.finding.name)
        return true;
    x.finding.is_partial = true;
    x.finding.is_fixed = x.finding.is_arithmetic = false;
    x.finding.restated = (restatement){0};
    x.finding.mismatches = 0;
    x.finding.second_detail = place_of_mismatches(e->subject);
    list->items[list->count++] = x;
    return true;
}

static void explain_patterns(const evidence *e, explanations *list)
{
    bool has_fit = list->count > 0;
    explanation x = {.rank = rank_in(TIER_FIXED + 1, 0) - 1};
    double bits;
    if (find_special_values(e, &x.finding, &bits)) {
        x.finding.known = known_behaviour(&e->run->node, x.finding.name);
        x.is_conclusive = is_beyond_chance(bits, 0);
        list->items[list->count++] = x;
    } else if (!has_fit &&
               (find_overflow(e, &x.finding, &bits) || find_approximation(e, &x.finding, &bits))) {
        x.finding.known = known_behaviour(&e->run->node, x.finding.name);
        x.is_conclusive = is_beyond_chance(bits, 0);
        x.rank = rank_in(TIER_PATTERN, 0);
        list->items[list->count++] = x;
    }
}

/* Zeros may be computed as well as left unwritten, and a rerun says more than a pattern does. */
static void let_leader_yield(explanations *list)
{
    const hypothesis *leader = list->count > 0 ? hypothesis_of(list->items) : NULL;
    if (list->count == 0 || (leader && !(leader->flags & YIELDS)))
        return;
    for (size_t i = 1; i < list->count; i++) {
        const hypothesis *h = hypothesis_of(&list->items[i]);
        if (h && h->kind != KIND_STORAGE && !list->items[i].is_fitted) {
            explanation computed = list->items[i];
            memmove(list->items + 1, list->items, i * sizeof computed);
            list->items[0] = computed;
            return;
        }
    }
}

static bool repeats_a_name(const explanations *list, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(list->items[i].finding.name, list->items[index].finding.name) == 0)
            return true;
    return false;
}

/* Whatever ranks above a fixed cause is listed with it, so that the two lists keep one order. */
static void sort_into_lists(const explanations *list, diagnosis *d)
{
    size_t fixed_end = 0, others = 0;
    for (size_t i = 0; i < list->count; i++)
        fixed_end = list->items[i].finding.is_fixed ? i + 1 : fixed_end;
    for (size_t i = 0; i < list->count; i++) {
        const explanation *x = &list->items[i];
        if (!x->finding.is_fixed && (repeats_a_name(list, i) || others++ >= MOST_LISTED))
            continue;
        findings *into = i < fixed_end || x->is_conclusive ? &d->causes : &d->also_fit;
        if (into == &d->causes && into->count == 0)
            d->is_conclusive = x->is_conclusive && (x->candidate || x->finding.is_fixed);
        into->items[into->count++] = x->finding;
    }
}

static bool propose_next_case(const search *s, const explanations *list, diagnosis *d)
{
    contender contenders[MAX_CONTENDERS];
    size_t count = 0;
    for (const explanation *x = list->items; x < list->items + list->count; x++)
        if (x->candidate && count < MAX_CONTENDERS &&
            !repeats_a_name(list, (size_t)(x - list->items)))
            contenders[count++] = (contender){x->candidate->guess, x->finding.name};
    if (count == 0 || (count == 1 && d->is_conclusive))
        return true;
    return find_deciding_case(s->small, contenders, count, !d->is_conclusive, &d->next);
}

static bool allocate_lists(op_ctx *ctx, size_t room, explanations *list, diagnosis *d)
{
    *list = (explanations){ctx_alloc(ctx, room, sizeof(explanation))};
    d->causes.items = ctx_alloc(ctx, room, sizeof(finding));
    d->also_fit.items = ctx_alloc(ctx, room, sizeof(finding));
    d->near_misses.items = ctx_alloc(ctx, MAX_NEAR_MISSES, sizeof(finding));
    return ctx_check_memory(ctx);
}

bool diagnose(op_ctx *ctx, const op_run *run, const tensor_comparison *outputs, diagnosis *result)
{
    evidence e;
    explanations list;
    *result = (diagnosis){0};
    if (!evidence_gather(ctx, run, outputs, NULL, &e) || e.mismatches == 0)
        return true;
    search *s = search_causes(&e);
    if (!s || !allocate_lists(ctx, s->fit_count + PATTERNS, &list, result) ||
        !explain_fits(s, &list) || (list.count == 0 && !explain_in_part(s, &list)))
        return false;
    explain_patterns(&e, &list);
    qsort(list.items, list.count, sizeof *list.items, by_rank);
    let_leader_yield(&list);
    sort_into_lists(&list, result);

    result->op = run->op;
    result->first_mismatch = e.sample[0];
    memcpy(result->tried, s->tried, sizeof s->tried);
    result->tried_pairs = s->tried_pairs;
    result->is_cut_short = s->is_cut_short;
    if (list.count == 0)
        return list_near_misses(s, &result->near_misses);
    return propose_next_case(s, &list, result);
}
