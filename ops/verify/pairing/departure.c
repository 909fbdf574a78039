/* After a mistake no tensor agrees any more, so the pair at which it shows is found by its place in
 * the two graphs. */
#include <math.h>
#include <string.h>

#include "ops/verify/pairing/verdict.h"

enum {
    MOST_EXPLAINED_ENDS = 3, /* the first may be sound, and lack a pair only because A has none */
    MOST_COUNTERPARTS = 8,
};

/* An error that no change explains is rounding that a layer has magnified, if it has at most this
 * share of the energy (60 dB), or at most BEYOND_DOUBT times the amplitude that is allowed. */
static const double MAGNIFIED_ROUNDING = 1e-6, BEYOND_DOUBT = 1.5;

/* An error below this share of a tensor's spread shows the order of its axes. Otherwise an order
 * must close this share of the gap to a cosine of 1 to be preferred. */
static const double CLEARLY_NEAR = 0.25, MUCH_BETTER = 0.2;

typedef struct {
    op_ctx *ctx;
    model_pairing *p;
    unpaired_part a, b;
} locator;

/* Each output that has no pair is open, unless the other model has none left for it. */
static bool find_unpaired_parts(locator *l, bool *has_open)
{
    op_ctx *ctx = l->ctx;
    const model_pairing *p = l->p;
    const graph *a = p->a.graph, *b = p->b.graph;
    bool *a_paired = tensor_mask(ctx, a, NULL, 0), *b_paired = tensor_mask(ctx, b, NULL, 0);
    bool *a_open = tensor_mask(ctx, a, NULL, 0), *b_open = tensor_mask(ctx, b, NULL, 0);
    bool *is_answered = tensor_mask(ctx, a, NULL, 0);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t t = 0; t < b->tensor_count; t++) {
        if (p->pairs[t].kind == PAIR_NONE)
            continue;
        b_paired[t] = a_paired[p->pairs[t].reference] = true;
        is_answered[p->pairs[t].reference] |= p->b.is_output[t];
    }
    bool has_a = false, has_b = false;
    for (const size_t *t = a->outputs; t < a->outputs + a->output_count; t++)
        has_a |= a_open[*t] = !is_answered[*t] && can_be_paired(&p->a, *t);
    for (const size_t *t = b->outputs; t < b->outputs + b->output_count; t++)
        has_b |= b_open[*t] = !b_paired[*t] && can_be_paired(&p->b, *t);
    /* B may have moved an output of A that has a pair, or computed it twice. */
    if (has_b && b->output_count <= a->output_count)
        for (size_t i = 0; !has_a && i < a->output_count; i++)
            a_open[a->outputs[i]] = true;
    *has_open = has_b;
    return find_unpaired(ctx, &p->a, p->a.values, a_paired, a_open, &l->a) &&
           find_unpaired(ctx, &p->b, p->guided, b_paired, b_open, &l->b);
}

/* Where the values are far apart in any order of axes, the nearest order is chance. Of those that
 * fit the two shapes, this takes the plainest, unless another makes the values go together much
 * better. */
static tensor_pair plainest_pair(const tensor *own, const tensor *other, tensor_pair pair)
{
    element_map maps[MOST_MAPS];
    double best = 0;
    for (size_t i = 0, count = list_maps(&own->shape, &other->shape, true, maps); i < count; i++) {
        const value_gap gap = measure_values(own, &maps[i], other);
        const double together = cosine_similarity(&gap.whole);
        if (i == 0 || together > best + MUCH_BETTER * (1 - best)) {
            best = together;
            pair = (tensor_pair){PAIR_NONE, pair.reference, maps[i], gap};
        }
    }
    return pair;
}

/* With no measure if the two have different counts. */
static tensor_pair pair_of(const model_pairing *p, size_t t, size_t reference)
{
    const tensor own = side_view(&p->b, p->guided, t),
                 other = side_view(&p->a, p->a.values, reference);
    if (tensor_count(&own) != tensor_count(&other))
        return (tensor_pair){.reference = reference};
    const tensor_pair closest = closest_pair(&own, reference, &other);
    return closest.gap.error < CLEARLY_NEAR * closest.gap.spread
               ? closest
               : plainest_pair(&own, &other, closest);
}

/* A's end that lies most as B's does. An output's is an output. `a->side` stays NULL if there is
 * none.
 */
static bool find_counterpart(const locator *l, const stretch *b, stretch *a)
{
    const model_pairing *p = l->p;
    double best = -1;
    *a = (stretch){0};
    for (size_t i = 0, tried = 0; i < l->a.end_count && tried < MOST_COUNTERPARTS; i++) {
        const size_t end = l->a.ends[i];
        if (step_of_tensor(&p->a, end) != step_of_tensor(&p->b, b->end) ||
            (p->b.is_output[b->end] && !p->a.is_output[end]))
            continue;
        stretch candidate;
        if (!find_stretch(l->ctx, &l->a, end, &candidate))
            return false;
        const value_gap gap = pair_of(p, b->end, end).gap;
        const double score = 2 * (candidate.layers == b->layers) +
                             (gap.count > 0 ? 1.5 + fabs(cosine_similarity(&gap.whole)) : 0);
        /* Of ends that look the same, the earliest has the fewest nodes to blame. */
        if (score > best + 0.05) {
            best = score;
            *a = candidate;
        }
        tried++;
    }
    return true;
}

static size_t count_signals(const model_side *side, const graph_node *node)
{
    size_t count = 0;
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        count += *t != NOWHERE && side->is_signal[*t];
    return count;
}

/* Whether a converter may fold the node into the weights and the bias of the layer before it. */
static bool is_foldable(const model_side *side, size_t index)
{
    const graph_node *node = &side->graph->nodes[index];
    return node_means_any(node, NAMES("batch_normalization", "add", "sub", "mul", "div")) &&
           count_signals(side, node) == 1;
}

/* The node of A's stretch whose output is nearest to B's tensor `t`, or NOWHERE. Up to `fused`
 * nodes after the first are taken to be folded into it, if they can be. */
static size_t nearest_node(const model_pairing *p, const stretch *a, size_t t, size_t fused)
{
    size_t nearest = NOWHERE, first = 0;
    while (first < smaller(fused, MOST_COUNTERPARTS / 2) &&
           is_foldable(&p->a, computing_node(a, first + 1)))
        first++;
    double least = INFINITY;
    for (size_t i = first, index;
         i < MOST_COUNTERPARTS && (index = computing_node(a, i)) != NOWHERE; i++) {
        const size_t reference = p->a.graph->nodes[index].outputs[0];
        const value_gap gap =
            can_be_paired(&p->a, reference) ? pair_of(p, t, reference).gap : (value_gap){0};
        if (gap.count > 0 && gap.error < least) {
            least = gap.error;
            nearest = index;
        }
    }
    return nearest;
}

/* If both stretches have as many nodes that compute, the first of those correspond. If B has fewer,
 * it has fused some of A's, and its first corresponds to one of those. Otherwise only the ends do.
 */
static void pair_by_order(const model_pairing *p, const stretch *a, const stretch *b,
                          explanation *why)
{
    why->tensor = b->end;
    why->pair = pair_of(p, b->end, a->end);
    why->node = computing_node(b, 0);
    if (why->node == NOWHERE || computing_count(a) < computing_count(b))
        return;
    const graph_node *own = &p->b.graph->nodes[why->node];
    if (!can_be_paired(&p->b, own->outputs[0]) || p->pairs[own->outputs[0]].kind != PAIR_NONE)
        return;
    const bool is_fused = computing_count(a) > computing_count(b);
    const size_t counterpart =
        is_fused ? nearest_node(p, a, own->outputs[0], computing_count(a) - computing_count(b))
                 : computing_node(a, 0);
    const graph_node *theirs = counterpart == NOWHERE ? NULL : &p->a.graph->nodes[counterpart];
    if (!theirs || !can_be_paired(&p->a, theirs->outputs[0]) ||
        (!is_fused && role_of_node(own) != role_of_node(theirs)))
        return;
    why->tensor = own->outputs[0];
    why->pair = pair_of(p, why->tensor, theirs->outputs[0]);
    /* Between formats, an operator that joins or moves tensors has many spellings. */
    const bool is_comparable =
        own->op->home == theirs->op->home ||
        (count_signals(&p->b, own) == 1 && count_signals(&p->a, theirs) == 1);
    if (!is_fused && role_of_node(own) == NODE_OTHER && is_comparable &&
        strcmp(meaning_of_node(own), meaning_of_node(theirs)) != 0) {
        finding *f = &why->causes[why->count++];
        *f = (finding){"other-operator"};
        phrase_add(&f->detail, "B has %s where A has %s.", own->op_name,
                   node_phrase(p->a.graph, counterpart).text);
    }
}

static bool is_rounding(const model_pairing *p, size_t t, const value_gap *gap)
{
    /* So few values, such as one mean for each row, may have no spread to speak of. */
    const double signal = gap->count < FEWEST_TELLING ? gap->whole.reference : gap->spread;
    return gap->count > 0 && gap->broken == 0 &&
           (gap->error <= MAGNIFIED_ROUNDING * signal ||
            (p->noise[t] > 0 && gap->error <= CLEARLY_NEAR * signal &&
             gap_is_noise(p, t, gap, BEYOND_DOUBT)));
}

/* Fills `why` from the first end that has a counterpart, or from a later one that has a cause. */
static bool locate(const locator *l, bool seeks_cause, explanation *why)
{
    const model_pairing *p = l->p;
    for (size_t i = 0, tried = 0; i < l->b.end_count && tried < MOST_EXPLAINED_ENDS; i++) {
        stretch a, b;
        explanation by_changes = {0};
        if (!find_stretch(l->ctx, &l->b, l->b.ends[i], &b) || !find_counterpart(l, &b, &a) ||
            !ctx_check_time(l->ctx))
            return false;
        if (!a.side)
            continue;
        if (seeks_cause && !explain_by_changes(l->ctx, p, &a, &b, &by_changes))
            return false;
        if (by_changes.count > 0) {
            *why = by_changes;
            return true;
        }
        if (tried++ == 0)
            pair_by_order(p, &a, &b, why);
        if (!seeks_cause || why->count > 0 || is_rounding(p, why->tensor, &why->pair.gap))
            break;
    }
    return true;
}

/* The latest of A's layers that the stretch goes on from; NOWHERE for the inputs alone. */
static size_t anchor_of(const locator *l, const stretch *s)
{
    const model_pairing *p = l->p;
    const bool is_b = s->side == &p->b;
    size_t latest = NOWHERE;
    for (const size_t *index = s->nodes; index < s->nodes + s->count; index++) {
        const graph_node *node = &s->side->graph->nodes[*index];
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++) {
            if (*t == NOWHERE || !(is_b ? l->b : l->a).is_paired[*t])
                continue;
            const size_t layer = side_layer(&p->a, is_b ? p->pairs[*t].reference : *t);
            latest = latest == NOWHERE || (layer != NOWHERE && layer > latest) ? layer : latest;
        }
    }
    return latest;
}

/* Among all of A's unpaired ends: the nearest in values of those that lie as B's does. */
static bool find_twin(const locator *l, const stretch *b, stretch *a, tensor_pair *pair)
{
    const model_pairing *p = l->p;
    const size_t anchor = anchor_of(l, b), count = tensor_count(&p->guided[b->end]);
    *a = (stretch){0};
    for (size_t i = 0, tried = 0; i < l->a.end_count && tried < MOST_COUNTERPARTS; i++) {
        const size_t end = l->a.ends[i];
        stretch candidate;
        if (tensor_count(&p->a.values[end]) != count ||
            (anchor != NOWHERE && p->a.graph->tensors[end].producer <= anchor))
            continue;
        tried++;
        if (!find_stretch(l->ctx, &l->a, end, &candidate))
            return false;
        if (candidate.layers != b->layers || anchor_of(l, &candidate) != anchor)
            continue;
        const tensor_pair other = pair_of(p, b->end, end);
        if (!a->side || other.gap.error < pair->gap.error) {
            *a = candidate;
            *pair = other;
        }
    }
    return true;
}

/* Under noise, a mistake can fade within a few layers, or drown in the noise that those add up, so
 * that later tensors agree again. So each layer end without a pair is held against its twin. */
static bool locate_under_noise(locator *l, const bool *is_cleared, bool seeks_cause,
                               explanation *why)
{
    op_ctx *ctx = l->ctx;
    const model_pairing *p = l->p;
    if (!list_every_unpaired_end(ctx, &l->a) || !list_every_unpaired_end(ctx, &l->b))
        return false;
    for (const size_t *end = l->b.ends; end < l->b.ends + l->b.end_count; end++) {
        arena_mark before = ctx->arena->top;
        stretch a, b;
        tensor_pair ends;
        if (is_cleared[*end])
            continue;
        if (!find_stretch(ctx, &l->b, *end, &b) || !find_twin(l, &b, &a, &ends) ||
            !ctx_check_time(ctx))
            return false;
        if (!a.side || gap_is_noise(p, *end, &ends.gap, BEYOND_DOUBT)) {
            arena_rewind(ctx->arena, before);
            continue;
        }
        if (seeks_cause && !explain_by_changes(ctx, p, &a, &b, why))
            return false;
        if (why->count == 0)
            pair_by_order(p, &a, &b, why);
        why->doubted_end = *end;
        return true;
    }
    return true;
}

static void pair_by_place(model_pairing *p, const explanation *found)
{
    const size_t t = found->tensor;
    const tensor own = side_view(&p->b, p->guided, t),
                 other = side_view(&p->a, p->a.values, found->pair.reference);
    tensor_pair *pair = &p->pairs[t];
    *pair = found->pair;
    pair->gap = (value_gap){0};
    /* An output of A's shape that is right only in another order has failed in its own. */
    if (p->b.is_output[t] && shape_equal(&own.shape, &other.shape) &&
        strcmp(p->a.graph->format, p->b.graph->format) == 0)
        pair->map = (element_map){0};
    if (tensor_count(&own) == tensor_count(&other))
        pair->gap = measure_values(&own, &pair->map, &other);
    pair->kind = found->count == 0 && is_rounding(p, t, &pair->gap) ? PAIR_ROUNDING : PAIR_DEPARTS;
}

bool pair_next_departure(op_ctx *ctx, model_pairing *p, const bool *is_cleared, bool seeks_cause,
                         explanation *why)
{
    locator l = {ctx, p};
    bool has_open;
    *why = NO_EXPLANATION;
    if (!find_unpaired_parts(&l, &has_open))
        return false;
    locator everywhere = l;
    if ((is_cleared && !locate_under_noise(&everywhere, is_cleared, seeks_cause, why)) ||
        (has_open && why->tensor == NOWHERE && !locate(&l, seeks_cause, why)))
        return false;
    if (why->tensor != NOWHERE)
        pair_by_place(p, why);
    return true;
}
