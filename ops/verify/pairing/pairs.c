#include "ops/verify/pairing/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/verify/pairing/dither.h"

enum {
    SAMPLES = 128,     /* the elements by which a tensor's candidates are first sifted */
    MOST_MEASURED = 8, /* of those, so many are then measured in full */
};

/* An error may have this many times the amplitude that the dithered runs show, and more where they
 * have few elements to tell by. */
static const double MARGIN = 3, MARGIN_OF_ONE_ELEMENT = 4;

/* Tensors whose error has more than this share of their energy are not the same, whatever the
 * noise.
 */
static const double MOST_ERROR = 0.25;

/* A range cuts off much if that takes this share of the energy, 22 dB, or in a small tensor, whose
 * few values a calibration can easily miss, 10 dB. */
static const double MUCH_CLIPPING = 0.006, MUCH_CLIPPING_OF_FEW = 0.1;
enum { FEW_CLIPPED = 4 };

bool gap_is_noise(const model_pairing *p, size_t t, const value_gap *gap, double times)
{
    const double margin = MARGIN + MARGIN_OF_ONE_ELEMENT / sqrt((double)gap->count + 1);
    const double allowed =
        margin * margin * p->noise[t] + (p->exact + p->least_noise) * gap->whole.reference;
    return gap->broken == 0 && gap->error <= times * times * allowed;
}

bool can_be_paired(const model_side *side, size_t t)
{
    return side->is_signal[t] && side->values[t].data && is_numeric(&side->values[t]);
}

size_t step_of_tensor(const model_side *side, size_t t)
{
    const graph *g = side->graph;
    if (g->tensors[t].producer != NOWHERE)
        return moment_of(g, g->tensors[t].producer).step;
    const size_t first_step = g->node_count > 0 ? moment_of(g, 0).step : NOWHERE;
    const size_t position = graph_input_position(g, t);
    if (first_step == NOWHERE || position == NOWHERE)
        return NOWHERE;
    return position / g->module->source->graphs[0]->input_count;
}

typedef struct {
    size_t count, indexes[SAMPLES];
    double values[SAMPLES], energy;
    real_range range;
} sample;

/* From each run of elements the largest and one other, so that a tensor of mostly zeros tells too.
 */
static void take_sample(const tensor *t, sample *s)
{
    const size_t count = tensor_count(t), run = count / (SAMPLES / 2) + 1;
    rng random = {0};
    *s = (sample){.range = range_of(t)};
    for (size_t start = 0; start < count; start += run) {
        size_t largest = start;
        double most = 0;
        for (size_t i = start; i < count && i < start + run; i++) {
            const double value = real_at(t, i);
            if (fabs(value) > most && !are_masked(value, value)) {
                most = fabs(value);
                largest = i;
            }
        }
        const size_t other = start + (size_t)rng_real(&random, 0, (double)run);
        const size_t both[] = {largest, other < count ? other : start};
        for (size_t i = 0; i < (run > 1 ? 2 : 1); i++) {
            const double value = real_at(t, both[i]);
            if (!isfinite(value) || are_masked(value, value))
                continue;
            s->indexes[s->count] = both[i];
            s->values[s->count++] = value;
            s->energy += value * value;
        }
    }
}

/* It stops as soon as the sum passes `bound`. */
static double sampled_error(const sample *s, const element_map *map, const tensor *other,
                            double bound)
{
    double error = 0;
    for (size_t i = 0; i < s->count && error <= bound; i++) {
        const double wanted = real_at(other, mapped_index(map, s->indexes[i]));
        const double off = fmin(fmax(wanted, s->range.low), s->range.high) - s->values[i];
        error += off * off;
    }
    return error;
}

typedef struct {
    size_t reference;
    element_map map;
    double error;
    int likeness;
} candidate;

/* Leaves the error infinite if no map stays within `bound`. */
static candidate best_map(const sample *s, const tensor *own, const tensor *other, double bound)
{
    element_map maps[MOST_MAPS];
    candidate best = {.error = INFINITY};
    for (size_t i = 0, count = list_maps(&own->shape, &other->shape, false, maps); i < count; i++) {
        const double error = sampled_error(s, &maps[i], other, fmin(bound, best.error));
        if (error <= bound && error < best.error)
            best = (candidate){.map = maps[i], .error = error};
    }
    return best;
}

tensor_pair closest_pair(const tensor *own, size_t reference, const tensor *values)
{
    sample s;
    take_sample(own, &s);
    const element_map map = best_map(&s, own, values, INFINITY).map;
    return (tensor_pair){PAIR_NONE, reference, map, measure_values(own, &map, values)};
}

/* One of A's tensors. They are sorted, so that those of one step and count lie together. */
typedef struct {
    size_t step, count, tensor;
} entry;

static int by_step_and_count(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return (a->tensor > b->tensor) - (a->tensor < b->tensor);
}

typedef struct {
    op_ctx *ctx;
    model_pairing *p;
    entry *entries;
    size_t entry_count;
    bool *is_taken; /* by A's tensor */
    ditherer dither;
} pairer;

static bool list_entries(pairer *job)
{
    const model_side *a = &job->p->a;
    job->entries = ctx_alloc(job->ctx, a->graph->tensor_count, sizeof(entry));
    for (size_t t = 0; job->entries && t < a->graph->tensor_count; t++)
        if (can_be_paired(a, t))
            job->entries[job->entry_count++] =
                (entry){step_of_tensor(a, t), tensor_count(&a->values[t]), t};
    if (job->entries)
        qsort(job->entries, job->entry_count, sizeof(entry), by_step_and_count);
    return job->entries != NULL;
}

static const entry *first_entry_from(const pairer *job, entry wanted)
{
    size_t low = 0, high = job->entry_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (by_step_and_count(&job->entries[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &job->entries[low];
}

/* Several of A's tensors may hold the same values. The higher this is, the better one suits. */
static int likeness(const pairer *job, size_t t, size_t reference)
{
    const model_side *a = &job->p->a, *b = &job->p->b;
    const graph_node *own = side_writer(b, t), *theirs = side_writer(a, reference);
    const bool is_same_job = theirs && strcmp(meaning_of_node(own), meaning_of_node(theirs)) == 0;
    return 8 * (a->is_output[reference] == b->is_output[t]) +
           4 * shape_equal(&a->values[reference].shape, &b->values[t].shape) + 2 * is_same_job +
           !job->is_taken[reference];
}

static bool is_better_candidate(const candidate *c, const candidate *other)
{
    return c->error < other->error || (c->error == other->error && c->likeness > other->likeness);
}

/* Keeps the best few, in order. */
static void add_candidate(candidate *list, size_t *count, candidate c)
{
    size_t place = *count < MOST_MEASURED ? (*count)++ : MOST_MEASURED;
    for (; place > 0 && is_better_candidate(&c, &list[place - 1]); place--)
        if (place < MOST_MEASURED)
            list[place] = list[place - 1];
    if (place < MOST_MEASURED)
        list[place] = c;
}

static size_t sift_candidates(const pairer *job, size_t t, const tensor *own, candidate *list)
{
    const model_side *a = &job->p->a;
    const entry wanted = {step_of_tensor(&job->p->b, t), tensor_count(own)};
    const bool is_output = job->p->b.is_output[t];
    sample s;
    take_sample(own, &s);
    size_t count = 0;
    for (const entry *e = first_entry_from(job, wanted);
         e < job->entries + job->entry_count && e->step == wanted.step && e->count == wanted.count;
         e++) {
        const tensor other = side_view(a, a->values, e->tensor);
        if (is_output ? !a->is_output[e->tensor] : holds_reals(&other) != holds_reals(own))
            continue;
        const double bound = count > 0   ? 2 * list->error + job->p->exact * s.energy
                             : is_output ? INFINITY
                                         : 2 * MOST_ERROR * s.energy;
        candidate c = best_map(&s, own, &other, bound);
        c.reference = e->tensor;
        c.likeness = likeness(job, t, e->tensor);
        if (isfinite(c.error))
            add_candidate(list, &count, c);
    }
    while (count > 1 && list[count - 1].error > 2 * list->error + job->p->exact * s.energy)
        count--;
    return count;
}

static bool is_exact(const model_pairing *p, const value_gap *gap)
{
    return gap->broken == 0 && gap->whole.error <= p->exact * gap->whole.reference;
}

/* An output is read as it is. So with the shape of A's, and in the same format, it must have its
 * order too. An inner tensor must tell enough to be known again. */
static bool agrees(const model_pairing *p, size_t t, const tensor_pair *pair)
{
    const value_gap *gap = &pair->gap;
    if (!gap_is_noise(p, t, gap, 1))
        return false;
    if (p->b.is_output[t])
        return !map_reorders(&pair->map) || strcmp(p->a.graph->format, p->b.graph->format) != 0 ||
               !shape_equal(&p->b.values[t].shape, &p->a.values[pair->reference].shape);
    return gap->spread > p->exact * gap->whole.reference &&
           gap->error <= MOST_ERROR * gap->spread &&
           (gap->count >= FEWEST_TELLING || is_exact(p, gap));
}

static bool clips_much(const value_gap *gap)
{
    const double share = gap->clipped > FEW_CLIPPED ? MUCH_CLIPPING : MUCH_CLIPPING_OF_FEW;
    return gap->clipped > 0 && gap->whole.error - gap->error > share * gap->whole.reference &&
           gap->whole.error > 4 * gap->error;
}

static tensor_pair seek_pair(const pairer *job, size_t t)
{
    const model_pairing *p = job->p;
    const tensor own = side_view(&p->b, p->guided, t);
    candidate list[MOST_MEASURED];
    tensor_pair best = {PAIR_NONE};
    int best_likeness = 0;
    for (size_t i = 0, count = sift_candidates(job, t, &own, list); i < count; i++) {
        const tensor other = side_view(&p->a, p->a.values, list[i].reference);
        const tensor_pair pair = {PAIR_AGREES, list[i].reference, list[i].map,
                                  measure_values(&own, &list[i].map, &other)};
        const double error = pair.gap.whole.error, to_beat = best.gap.whole.error;
        if (agrees(p, t, &pair) && (best.kind == PAIR_NONE || error < to_beat ||
                                    (error == to_beat && list[i].likeness > best_likeness))) {
            best = pair;
            best_likeness = list[i].likeness;
        }
    }
    if (best.kind == PAIR_AGREES && clips_much(&best.gap))
        best.kind = PAIR_CLIPPED;
    return best;
}

/* The dithered runs may have missed the few large elements that make most of a rounding's error. */
static double expected_noise(const pairer *job, size_t t)
{
    const tensor own = side_view(&job->p->b, job->p->guided, t);
    return fmax(dithered_error(&job->dither, t), rounding_error(&own));
}

static bool go_on_from_reference(pairer *job, size_t t, const tensor_pair *pair)
{
    model_pairing *p = job->p;
    const tensor reference = side_view(&p->a, p->a.values, pair->reference);
    tensor own = side_view(&p->b, p->guided, t);
    if (!take_values(job->ctx, &own, &pair->map, &reference))
        return false;
    p->guided[t].data = own.data;
    return dither_restart(job->ctx, &job->dither, t);
}

static bool carry_clipping(pairer *job, size_t t, const tensor_pair *pair)
{
    const tensor reference = side_view(&job->p->a, job->p->a.values, pair->reference);
    return dither_clipping(job->ctx, &job->dither, t, &pair->map, &reference);
}

/* Within a layer, a tensor that agrees only within noise may have no true counterpart, as a product
 * before its bias has none in a model that adds the two at once. B keeps its own values there. */
static bool pair_tensor(pairer *job, size_t t)
{
    model_pairing *p = job->p;
    tensor_pair *pair = &p->pairs[t];
    const bool is_by_place = pair->kind == PAIR_ROUNDING || pair->kind == PAIR_DEPARTS;
    p->noise[t] = expected_noise(job, t);
    if (!is_by_place)
        *pair = seek_pair(job, t);
    if (pair->kind == PAIR_NONE || (is_by_place && pair->gap.count == 0))
        return true;
    job->is_taken[pair->reference] = true;
    const bool goes_on = is_by_place || p->b.is_layer_end[t] || is_exact(p, &pair->gap);
    return (!goes_on || go_on_from_reference(job, t, pair)) &&
           (pair->gap.clipped == 0 || carry_clipping(job, t, pair));
}

static bool pair_node(pairer *job, size_t index)
{
    model_pairing *p = job->p;
    const graph_node *node = &p->b.graph->nodes[index];
    if (!side_redo(job->ctx, &p->b, index, p->b.values, p->guided))
        return error_prefix(job->ctx, node_phrase(p->b.graph, index).text);
    if (!dither_node(job->ctx, &job->dither, index))
        return false;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && can_be_paired(&p->b, *t) && !pair_tensor(job, *t))
            return false;
    return ctx_check_time(job->ctx);
}

bool find_pairs(op_ctx *ctx, model_pairing *p)
{
    const graph *g = p->b.graph;
    pairer job = {ctx, p, .is_taken = tensor_mask(ctx, p->a.graph, NULL, 0)};
    p->guided = side_copy(ctx, &p->b, p->b.values);
    if (!job.is_taken || !p->guided || !list_entries(&job) ||
        !dither_start(ctx, &p->b, p->guided, &job.dither))
        return false;
    for (size_t i = 0; i < g->input_count; i++) {
        const size_t t = g->inputs[i];
        const tensor own = side_view(&p->b, p->guided, t);
        if (!dither_restart(ctx, &job.dither, t) ||
            (holds_codes(&own) && !carry_clipping(&job, t, &p->inputs[i])))
            return false;
    }
    for (size_t index = 0; index < g->node_count; index++)
        if (p->b.is_needed[index] && !pair_node(&job, index))
            return false;
    return true;
}
