#include "ops/verify/pairing/verdict.h"

#include <math.h>

#include "ops/verify/match.h"
#include "ops/verify/pairing/dither.h"

/* Each departure costs one more run of B, to pair what follows it. */
enum { MOST_RUNS = 12, MOST_DEPARTURES = 3, MOST_CLIPPINGS_TRIED = 8 };

/* As shares of a tensor's energy: what counts as the rounding of FP32, usually (80 dB) and on a
 * closer look (120 dB), which is taken if an output's error passes the last (60 dB). */
static const double EXACT = 1e-8, CLOSER = 1e-12, MAGNIFIED = 1e-6;

/* Clipping that changes no output by more than this share of its energy does no harm: 40 dB. */
static const double HARMLESS = 1e-4;

/* If only A rounds coarsely, no run of B can show that noise. This is then its share of a tensor's
 * energy, by the bits that A keeps. */
static double noise_of_reference(const model_pairing *p)
{
    const unsigned bits = coarsest_bits(&p->a), own = coarsest_bits(&p->b);
    if (bits == 0 || (own > 0 && own <= bits))
        return 0;
    return bits > 8 ? 1e-5 : bits > 4 ? 1e-2 : 1e-1;
}

static bool is_before(const model_side *side, size_t t, size_t other)
{
    return other == NOWHERE ||
           side->graph->tensors[t].producer < side->graph->tensors[other].producer;
}

/* Runs A, going on from the values of B that `source` names, by A's tensor. With `measures`, it
 * notes how each of those differs from what A had made. */
static bool run_reference_on(op_ctx *ctx, const model_pairing *p, const size_t *source,
                             const tensor *b, tensor *values, pair_measures *measures)
{
    const graph *g = p->a.graph;
    for (size_t place = 0; place < g->input_count + g->node_count; place++) {
        const bool is_input = place < g->input_count;
        const size_t index = place - g->input_count;
        if (!is_input && !p->a.is_needed[index])
            continue;
        if (!is_input && !side_redo(ctx, &p->a, index, p->a.values, values))
            return false;
        const size_t *written = is_input ? &g->inputs[place] : g->nodes[index].outputs;
        for (size_t i = 0; i < (is_input ? 1 : g->nodes[index].output_count); i++) {
            const size_t t = written[i] == NOWHERE ? NOWHERE : source[written[i]];
            if (t == NOWHERE || tensor_count(&b[t]) != tensor_count(&values[written[i]]))
                continue;
            const tensor own = side_view(&p->b, b, t);
            const size_t position = graph_input_position(p->b.graph, t);
            const element_map *map =
                position == NOWHERE ? &p->pairs[t].map : &p->inputs[position].map;
            tensor reference = side_view(&p->a, values, written[i]);
            if (measures)
                measures[t].added = measure_values(&own, map, &reference);
            if (!give_values(ctx, &own, map, &reference))
                return false;
            values[written[i]].data = reference.data;
        }
    }
    return true;
}

static size_t *no_sources(op_ctx *ctx, const model_pairing *p)
{
    size_t *source = ctx_alloc(ctx, p->a.graph->tensor_count, sizeof *source);
    for (size_t t = 0; source && t < p->a.graph->tensor_count; t++)
        source[t] = NOWHERE;
    return source;
}

/* A quantizer may cut off what later nodes would anyway, such as the far ends of a sigmoid's input.
 */
static bool does_clipping_harm(op_ctx *ctx, const model_pairing *p, size_t t, bool *does_harm)
{
    const graph *g = p->a.graph;
    arena_mark before = ctx->arena->top;
    size_t *source = no_sources(ctx, p);
    tensor *values = side_copy(ctx, &p->a, p->a.values), *cut = side_copy(ctx, &p->b, p->guided);
    if (!source || !values || !cut)
        return false;
    /* As floats, so that the clipping is the only change. */
    const tensor codes = side_view(&p->b, p->guided, t);
    const tensor reference = side_view(&p->a, p->a.values, p->pairs[t].reference);
    const real_range range = range_of(&codes);
    cut[t].dtype = DT_F64;
    if (!tensor_allocate(ctx, &cut[t]))
        return false;
    for (size_t i = 0; i < tensor_count(&codes); i++)
        set_real(&cut[t], i,
                 fmin(fmax(real_at(&reference, mapped_index(&p->pairs[t].map, i)), range.low),
                      range.high));
    source[p->pairs[t].reference] = t;
    *does_harm = !run_reference_on(ctx, p, source, cut, values, NULL);
    for (const size_t *out = g->outputs; !*does_harm && out < g->outputs + g->output_count; out++) {
        const tensor changed = side_view(&p->a, values, *out),
                     own = side_view(&p->a, p->a.values, *out);
        if (!is_numeric(&own))
            continue;
        *does_harm = tensor_count(&changed) != tensor_count(&own);
        const value_gap gap =
            *does_harm ? (value_gap){0} : measure_values(&changed, &(element_map){0}, &own);
        *does_harm |= gap.error > HARMLESS * gap.whole.reference;
    }
    arena_rewind(ctx->arena, before);
    return ctx_check_memory(ctx) && ctx_check_time(ctx);
}

static void blame(pair_verdict *v, size_t t, const explanation *why)
{
    const model_pairing *p = &v->pairing;
    v->first = t;
    v->why = *why;
    v->node = why->node != NOWHERE ? why->node : p->b.graph->tensors[t].producer;
    explain_by_values(p, t, &v->why);
}

static void forget_blame(pair_verdict *v)
{
    v->first = v->node = NOWHERE;
    v->why = NO_EXPLANATION;
}

static bool blame_clipping(op_ctx *ctx, pair_verdict *v)
{
    model_pairing *p = &v->pairing;
    size_t tried = 0;
    for (size_t t = 0; t < p->b.graph->tensor_count; t++) {
        bool does_harm = false;
        if (p->pairs[t].kind != PAIR_CLIPPED || !is_before(&p->b, t, v->first))
            continue;
        if (tried++ < MOST_CLIPPINGS_TRIED && !does_clipping_harm(ctx, p, t, &does_harm))
            return false;
        if (does_harm)
            blame(v, t, &NO_EXPLANATION);
        else
            p->pairs[t].kind = PAIR_AGREES;
    }
    return true;
}

size_t count_agreeing(const model_pairing *p)
{
    size_t count = 0;
    for (size_t t = 0; t < p->b.graph->tensor_count; t++)
        count += p->pairs[t].kind == PAIR_AGREES || p->pairs[t].kind == PAIR_CLIPPED;
    return count;
}

/* A quantizer may soundly scale one layer's channels up and the next one's down. B then fares worse
 * on A's values, and the pair is taken back. Either way, the pairing is that of a fresh run. */
static bool go_on_after(op_ctx *ctx, model_pairing *p, const explanation *why, bool *is_cleared)
{
    const size_t agreeing = count_agreeing(p);
    arena_mark before = ctx->arena->top;
    if (!find_pairs(ctx, p))
        return false;
    if (why->doubted_end == NOWHERE)
        return true;
    is_cleared[why->doubted_end] = true;
    if (count_agreeing(p) >= agreeing)
        return true;
    p->pairs[why->tensor].kind = PAIR_NONE;
    arena_rewind(ctx->arena, before);
    return find_pairs(ctx, p);
}

static bool pair_all(op_ctx *ctx, pair_verdict *v)
{
    model_pairing *p = &v->pairing;
    const bool is_noisy = p->least_noise > 0 || coarsest_bits(&p->b) > 0;
    bool *is_cleared = tensor_mask(ctx, p->b.graph, NULL, 0);
    arena_mark before = ctx->arena->top;
    if (!is_cleared || !find_pairs(ctx, p))
        return false;
    for (size_t run = 1, departures = 0; departures < MOST_DEPARTURES; run++) {
        const bool is_first = v->first == NOWHERE, may_doubt = is_noisy && run < MOST_RUNS / 2;
        explanation why;
        if (!pair_next_departure(ctx, p, may_doubt ? is_cleared : NULL, is_first, &why))
            return false;
        if (why.tensor == NOWHERE)
            return true;
        tensor_pair *pair = &p->pairs[why.tensor];
        pair->kind = run == MOST_RUNS ? PAIR_DEPARTS : pair->kind;
        if (pair->kind == PAIR_DEPARTS && is_first) {
            blame(v, why.tensor, &why);
            before = ctx->arena->top; /* the attributes of its causes lie in this run's memory */
        }
        if (pair->gap.count == 0 || run == MOST_RUNS)
            return true;
        arena_rewind(ctx->arena, before);
        if (!go_on_after(ctx, p, &why, is_cleared))
            return false;
        if (pair->kind == PAIR_NONE && is_first)
            forget_blame(v);
        departures += pair->kind == PAIR_DEPARTS;
    }
    return true;
}

/* After a departure that B could not go on from, its outputs are paired by their places. */
static void pair_open_outputs(pair_verdict *v)
{
    model_pairing *p = &v->pairing;
    const graph *a = p->a.graph, *b = p->b.graph;
    for (size_t i = 0; i < smaller(a->output_count, b->output_count); i++) {
        const size_t t = b->outputs[i], reference = a->outputs[i];
        const tensor own = side_view(&p->b, p->b.values, t),
                     other = side_view(&p->a, p->a.values, reference);
        if (v->first == NOWHERE || p->pairs[t].kind != PAIR_NONE || !can_be_paired(&p->b, t) ||
            !side_writer(&p->b, t) || !can_be_paired(&p->a, reference) ||
            tensor_count(&own) != tensor_count(&other))
            continue;
        p->pairs[t] = closest_pair(&own, reference, &other);
        p->pairs[t].kind = PAIR_DEPARTS;
    }
}

/* Of B's tensors that pair with one of A, the last has all the noise that B adds to it. */
static bool measure_pairs(op_ctx *ctx, pair_verdict *v)
{
    const model_pairing *p = &v->pairing;
    const graph *g = p->b.graph;
    arena_mark before = ctx->arena->top;
    size_t *source = no_sources(ctx, p);
    tensor *values = side_copy(ctx, &p->a, p->a.values);
    if (!source || !values)
        return false;
    for (size_t i = 0; i < g->input_count; i++)
        if (is_numeric(&p->b.values[g->inputs[i]]))
            source[p->inputs[i].reference] = g->inputs[i];
    for (size_t t = 0; t < g->tensor_count; t++) {
        const tensor_pair *pair = &p->pairs[t];
        if (pair->kind == PAIR_NONE || pair->gap.count == 0)
            continue;
        const tensor own = side_view(&p->b, p->b.values, t),
                     reference = side_view(&p->a, p->a.values, pair->reference);
        if (tensor_count(&own) != tensor_count(&reference))
            continue;
        v->measures[t].overall = measure_values(&own, &pair->map, &reference);
        if (holds_reals(&own))
            source[pair->reference] = t;
    }
    /* B's values may be such that A refuses them. The rest then goes unmeasured. */
    run_reference_on(ctx, p, source, p->b.values, values, v->measures);
    arena_rewind(ctx->arena, before);
    return ctx_check_memory(ctx) && ctx_check_time(ctx);
}

static bool bind_to_tolerance(op_ctx *ctx, const op_tolerance *tolerance, pair_verdict *v)
{
    model_pairing *p = &v->pairing;
    const graph *g = p->b.graph;
    for (const size_t *t = g->outputs; v->first == NOWHERE && t < g->outputs + g->output_count;
         t++) {
        if (v->measures[*t].overall.count == 0)
            continue;
        const tensor own = side_view(&p->b, p->b.values, *t);
        const tensor reference = side_view(&p->a, p->a.values, p->pairs[*t].reference);
        /* A relative tolerance speaks of real numbers, and one in ulps of B's own datatype. */
        tensor given = tolerance->is_relative ? (tensor){.dtype = DT_F64, .shape = own.shape} : own;
        tensor wanted = given;
        if (!take_values(ctx, &given, &(element_map){0}, &own) ||
            !take_values(ctx, &wanted, &p->pairs[*t].map, &reference))
            return false;
        if (next_mismatch(tolerance, &wanted, &given, 0) == tensor_count(&own))
            continue;
        p->pairs[*t].kind = PAIR_DEPARTS;
        v->first = *t;
        v->node = g->tensors[*t].producer;
        v->why = (explanation){{{"rounding-noise",
                                 {"No layer departs, but the noise of all of them takes this "
                                  "output beyond your tolerance."}}},
                               1};
    }
    return true;
}

static size_t count_unpaired_outputs(const model_pairing *p)
{
    const graph *a = p->a.graph, *b = p->b.graph;
    size_t paired = 0;
    for (const size_t *t = b->outputs; t < b->outputs + b->output_count; t++)
        paired += p->pairs[*t].kind != PAIR_NONE;
    return (a->output_count > b->output_count ? a->output_count : b->output_count) - paired;
}

/* Whether two FP32 models agree layer by layer, and yet their own outputs part. */
static bool has_magnified_error(const pair_verdict *v)
{
    const model_pairing *p = &v->pairing;
    const graph *g = p->b.graph;
    if (v->first != NOWHERE || coarsest_bits(&p->a) > 0 || coarsest_bits(&p->b) > 0)
        return false;
    for (const size_t *t = g->outputs; t < g->outputs + g->output_count; t++)
        if (v->measures[*t].overall.error > MAGNIFIED * v->measures[*t].overall.whole.reference)
            return true;
    return false;
}

static bool judge_within(op_ctx *ctx, double exact, pair_verdict *v)
{
    model_pairing *p = &v->pairing;
    const size_t count = p->b.graph->tensor_count;
    p->exact = exact;
    p->least_noise = noise_of_reference(p);
    p->pairs = ctx_zeroed(ctx, count, sizeof *p->pairs);
    p->noise = ctx_zeroed(ctx, count, sizeof *p->noise);
    v->measures = ctx_zeroed(ctx, count, sizeof *v->measures);
    forget_blame(v);
    if (!ctx_check_memory(ctx) || !pair_all(ctx, v) || !blame_clipping(ctx, v))
        return false;
    pair_open_outputs(v);
    return measure_pairs(ctx, v);
}

bool judge_models(op_ctx *ctx, const op_tolerance *tolerance, pair_verdict *v)
{
    const model_pairing *p = &v->pairing;
    if (!judge_within(ctx, EXACT, v))
        return false;
    /* A mistake among tiny numbers can pass for rounding until a later node, such as a logarithm,
     * magnifies it. The closer look counts only if it finds a cause. */
    pair_verdict closer = *v;
    if (has_magnified_error(v) && !judge_within(ctx, CLOSER, &closer))
        return false;
    if (closer.first != NOWHERE && closer.why.count > 0)
        *v = closer;
    v->unpaired_outputs = count_unpaired_outputs(p);
    if (v->first == NOWHERE && v->unpaired_outputs >= p->b.graph->output_count &&
        v->unpaired_outputs >= p->a.graph->output_count)
        return fail(ctx, ERR_UNSUPPORTED, "/model",
                    "there is nothing to compare: no output of B holds numbers that a node "
                    "computes from the inputs");
    return !tolerance || bind_to_tolerance(ctx, tolerance, v);
}
