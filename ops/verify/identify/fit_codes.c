/* The choices that make up a quantized arithmetic are many, but each one that is put right removes
 * errors of its own. So the search changes one choice at a time, for as long as that helps. */
#include <math.h>

#include "ops/core/byte_string.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/identify/fit.h"

enum {
    CHEAP_WORK = 1 << 18,
    FEWEST_MULTIPLIER_BITS = 8,
    NATIVE_MULTIPLIER_BITS = 32,
    FEWEST_ACCUMULATOR_BITS = 16,
    NATIVE_ACCUMULATOR_BITS = 32,
    MOST_SWEEPS = 6,
};

bool is_cheap(const probe *p)
{
    return p->run.node.work <= CHEAP_WORK;
}

size_t count_different_elements(const tensor *ours, const tensor *theirs, double *largest)
{
    if (ours->dtype != theirs->dtype || tensor_count(ours) != tensor_count(theirs))
        return CANNOT_RUN;
    if (!tensor_is_present(ours) || have_same_elements(ours, theirs))
        return 0;
    if (!dtype_in(ours->dtype, ON_ALL | ON_NARROW))
        return tensor_count(ours);
    size_t wrong = 0;
    for (size_t i = 0, count = tensor_count(ours); i < count; i++) {
        const double a = tensor_real(ours, i), b = tensor_real(theirs, i);
        if (a == b || (isnan(a) && isnan(b)))
            continue;
        wrong++;
        if (largest)
            *largest = fmax(*largest, fabs(a - b));
    }
    return wrong;
}

size_t count_differences(op_ctx *ctx, const probe *p, const op_arithmetic *arithmetic,
                         const tensor *expected, double *largest)
{
    const arena_mark before = ctx->arena->top;
    op_call call = p->run.call;
    call.arithmetic = *arithmetic;
    op_node node;
    size_t wrong = node_run(ctx, p->run.op, &call, &node) ? 0 : CANNOT_RUN;
    for (size_t i = 0; wrong != CANNOT_RUN && i < node.output_count; i++) {
        const size_t own = count_different_elements(&node.out[i], &expected[i], largest);
        wrong = own == CANNOT_RUN ? own : wrong + own;
    }
    arena_rewind(ctx->arena, before);
    return wrong;
}

typedef struct {
    op_ctx *ctx;
    const subject *subject;
    bool takes_dear_probes;
    op_arithmetic best;
    size_t errors; /* of `best` */
} search;

/* It stops counting at `enough`. A probe that the arithmetic refuses counts as wholly wrong. */
static size_t count_errors(const search *x, const op_arithmetic *arithmetic, size_t enough)
{
    size_t errors = 0;
    for (const probe *p = x->subject->seen; p && errors < enough; p = p->next) {
        if (!x->takes_dear_probes && !is_cheap(p))
            break;
        const size_t wrong = count_differences(x->ctx, p, arithmetic, p->observed, NULL);
        errors += wrong == CANNOT_RUN ? tensor_count(p->observed) : wrong;
    }
    return errors;
}

static op_arithmetic tidied(op_arithmetic a)
{
    if (a.rounding >= ROUND_FP32_HALF_EVEN || a.multiplier_bits == NATIVE_MULTIPLIER_BITS)
        a.multiplier_bits = 0;
    a.cuts_multiplier &= a.multiplier_bits > 0;
    a.is_custom = false;
    a.is_custom = !arithmetic_equal(&a, &(op_arithmetic){a.base});
    return a;
}

/* Each makes variant `number` of one choice, and is false past the last. Variant 0 is the base's.
 */
typedef bool choice(const subject *s, size_t number, op_arithmetic *a);

static bool rescales(const subject *s)
{
    return registry_default(s->kind.op)->rescales;
}

static bool choose_base(const subject *s, size_t number, op_arithmetic *a)
{
    for (size_t i = 0; i < arithmetic_count(); i++) {
        a->base = arithmetic_at(i);
        if (op_has_arithmetic(s->kind.op, a->base) && number-- == 0)
            return true;
    }
    return false;
}

static bool choose_floats(const subject *s, size_t number, op_arithmetic *a)
{
    a->habits.works_in_floats = number == 1;
    return number <= 1 && !is_layer_operator(s->kind.op);
}

static bool choose_clamp(const subject *s, size_t number, op_arithmetic *a)
{
    a->habits.clamp = (clamp_habit)number;
    return number < CLAMP_COUNT;
}

/* The widest first, so that it wins a tie. */
static bool choose_accumulator(const subject *s, size_t number, op_arithmetic *a)
{
    const int bits = NATIVE_ACCUMULATOR_BITS - (int)(number + 1) / 2;
    a->habits.accumulator_bits = number > 0 ? bits : 0;
    a->habits.accumulator_saturates = number > 0 && number % 2 == 0;
    return bits >= FEWEST_ACCUMULATOR_BITS && is_layer_operator(s->kind.op);
}

static bool choose_rounding(const subject *s, size_t number, op_arithmetic *a)
{
    a->rounding = (rounding_mode)number;
    return number < ROUND_COUNT && rescales(s);
}

static bool choose_multiplier(const subject *s, size_t number, op_arithmetic *a)
{
    a->multiplier_bits = NATIVE_MULTIPLIER_BITS - (int)(number + 1) / 2;
    a->cuts_multiplier = number % 2 == 0;
    return a->multiplier_bits >= FEWEST_MULTIPLIER_BITS && rescales(s);
}

static bool choose_precision(const subject *s, size_t number, op_arithmetic *a)
{
    a->precision = (ratio_precision)number;
    return number < RATIO_COUNT && rescales(s);
}

/* Those whose errors are largest come first, since they hide the rest. */
static choice *const choices[] = {choose_clamp,      choose_accumulator, choose_rounding,
                                  choose_multiplier, choose_precision,   choose_base,
                                  choose_floats};

static bool vary(const subject *s, choice *choose, size_t number, const op_arithmetic *from,
                 op_arithmetic *variant)
{
    *variant = *from;
    if (!choose(s, number, variant))
        return false;
    *variant = tidied(*variant);
    return true;
}

static bool try_candidate(search *x, const op_arithmetic *candidate)
{
    const size_t errors = count_errors(x, candidate, x->errors);
    if (errors >= x->errors)
        return false;
    x->best = *candidate;
    x->errors = errors;
    return true;
}

static bool improve_choice(search *x, choice *choose)
{
    const op_arithmetic start = x->best;
    op_arithmetic variant;
    bool has_improved = false;
    for (size_t n = 0; x->errors > 0 && vary(x->subject, choose, n, &start, &variant); n++)
        if (!arithmetic_equal(&variant, &start))
            has_improved |= try_candidate(x, &variant);
    return has_improved;
}

static void descend(search *x)
{
    bool has_improved = true;
    for (size_t sweep = 0; has_improved && sweep < MOST_SWEEPS; sweep++) {
        has_improved = false;
        for (size_t i = 0; i < COUNT_OF(choices); i++)
            has_improved |= improve_choice(x, choices[i]);
    }
}

static void descend_from(search *x, const op_arithmetic *start)
{
    search other = *x;
    other.best = *start;
    other.errors = count_errors(x, start, SIZE_MAX);
    descend(&other);
    if (other.errors < x->errors)
        *x = other;
}

/* A wrong choice can make up for another, as a cut multiplier does for a rounding that leans
 * downward. So a search that is stuck starts again from each variant of these. */
static void restart(search *x)
{
    static choice *const entangled[] = {choose_rounding, choose_precision, choose_base};
    for (size_t i = 0; i < COUNT_OF(entangled); i++) {
        const op_arithmetic stuck = x->best;
        op_arithmetic start;
        for (size_t n = 0; x->errors > 0 && vary(x->subject, entangled[i], n, &stuck, &start);
             n++) {
            search other = *x;
            other.best = start;
            other.errors = count_errors(x, &start, SIZE_MAX);
            if (other.errors == x->errors)
                continue; /* most likely the same arithmetic in other words */
            improve_choice(&other,
                           entangled[i] == choose_base ? choose_rounding : choose_multiplier);
            improve_choice(&other,
                           entangled[i] == choose_precision ? choose_rounding : choose_precision);
            if (other.errors < x->errors)
                descend_from(x, &other.best);
        }
    }
}

/* A coarse multiplier with one precision of the ratio can come nearer than the right multiplier
 * with another. Nearly every wrong combination fails on the first probes, so all can be tried. */
static void try_every_rescaling(search *x)
{
    const subject *s = x->subject;
    op_arithmetic stuck = x->best;
    stuck.habits.works_in_floats = false;
    op_arithmetic rounded, sized, whole;
    for (size_t r = 0; x->errors > 0 && vary(s, choose_rounding, r, &stuck, &rounded); r++) {
        const size_t widths = rounded.rounding >= ROUND_FP32_HALF_EVEN ? 1 : SIZE_MAX;
        for (size_t m = 0; m < widths && vary(s, choose_multiplier, m, &rounded, &sized); m++) {
            for (size_t p = 0; vary(s, choose_precision, p, &sized, &whole); p++) {
                if (count_errors(x, &whole, 1) > 0)
                    continue;
                x->best = whole;
                x->errors = 0;
                return;
            }
        }
    }
}

/* A device that is no runtime is described best by its own choices, and not by a runtime that
 * happens to share one of them. */
static void prefer_the_reference(search *x)
{
    if (!x->best.is_custom || !x->best.base || x->best.base == &reference_arithmetic)
        return;
    search plain = *x;
    plain.best.base = &reference_arithmetic;
    plain.errors = count_errors(x, &plain.best, SIZE_MAX);
    improve_choice(&plain, choose_rounding);
    improve_choice(&plain, choose_precision);
    if (plain.errors <= x->errors)
        *x = plain;
}

/* Drops each override that makes no difference. */
static void simplify(search *x)
{
    prefer_the_reference(x);
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        op_arithmetic plainer;
        if (x->best.is_custom && vary(x->subject, choices[i], 0, &x->best, &plainer) &&
            !arithmetic_equal(&plainer, &x->best) &&
            count_errors(x, &plainer, x->errors + 1) <= x->errors)
            x->best = plainer;
    }
}

static void list_rivals(search *x, subject *s)
{
    s->rival_count = 0;
    for (size_t i = 0; x->errors == 0 && i < COUNT_OF(choices); i++) {
        op_arithmetic variant;
        for (size_t n = 0; vary(s, choices[i], n, &s->best, &variant); n++)
            if (s->rival_count < MOST_RIVALS && !arithmetic_equal(&variant, &s->best) &&
                count_errors(x, &variant, 1) == 0)
                s->rivals[s->rival_count++] = variant;
    }
}

static void search_from_scratch(search *x)
{
    x->best = (op_arithmetic){0};
    x->errors = count_errors(x, &x->best, SIZE_MAX);
    improve_choice(x, choose_base);
    descend(x);
    if (x->errors > 0)
        descend_from(x, &(op_arithmetic){0});
    restart(x);
    try_every_rescaling(x);
}

bool fit_codes(op_ctx *ctx, subject *s)
{
    search x = {ctx, s};
    search_from_scratch(&x);
    simplify(&x);
    /* The user's large nodes may still tell apart what the small probes could not. */
    const bool fits_cheap_probes = x.errors == 0;
    x.takes_dear_probes = fits_cheap_probes;
    x.errors = count_errors(&x, &x.best, SIZE_MAX);
    if (fits_cheap_probes && x.errors > 0) {
        improve_choice(&x, choose_base);
        descend(&x);
        simplify(&x);
    }
    s->best = x.best;
    x.takes_dear_probes = false;
    list_rivals(&x, s);
    s->table_count = 0;
    return !ctx_is_exhausted(ctx) && (x.errors == 0 || fit_tables(ctx, s));
}
