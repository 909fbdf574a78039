#include "ops/verify/compare.h"

#include <string.h>

#include "ops/core/container.h"
#include "ops/core/half.h"
#include "ops/kernels/code_survey.h"

/* Neighbours often share a bin, and one counter would make each wait for the last. */
enum { TALLIES = 4 };

typedef struct {
    size_t counts[TALLIES][2][DISTANCE_BINS];
    uint64_t worst_keys[LISTED_ELEMENTS];
} tallies;

static void count_distances(const survey_block *b, const survey_summary *s, tallies *t,
                            tensor_comparison *c)
{
    for (size_t i = 0; i < b->count; i++) {
        uint64_t steps = b->steps[i];
        int bin = 64 - __builtin_clzll(steps | 1) - (steps == 0);
        /* Equal values with unequal bits are -0 and +0. */
        bool is_above =
            (b->got[i] > b->wanted[i]) | ((b->got[i] == b->wanted[i]) & (f64_bits(b->got[i]) == 0));
        t->counts[i % TALLIES][is_above][bin]++;
    }
    for (size_t i = 0; s->max_steps == UINT64_MAX && i < b->count; i++)
        c->nan_against_number += (isnan(b->wanted[i]) != 0) != (isnan(b->got[i]) != 0);
}

/* Larger is worse, in the measure that the tolerance uses. */
static uint64_t badness(const tensor_comparison *c, const survey_block *b, size_t i)
{
    return c->tolerance.is_relative ? f64_bits(b->errors[i]) : b->steps[i];
}

static bool is_list_full(const tensor_comparison *c)
{
    return c->listed == LISTED_ELEMENTS;
}

/* For an element that is off and, if the lists are full, worse than the last of the worst. */
static void list_element(size_t index, uint64_t key, uint64_t *worst_keys, tensor_comparison *c)
{
    if (!is_list_full(c))
        c->first[c->listed++] = index;
    size_t at = c->listed - 1;
    for (; at > 0 && worst_keys[at - 1] < key; at--) {
        worst_keys[at] = worst_keys[at - 1];
        c->worst[at] = c->worst[at - 1];
    }
    worst_keys[at] = key;
    c->worst[at] = index;
}

static void list_elements(const survey_block *b, const survey_summary *s, size_t start, tallies *t,
                          tensor_comparison *c)
{
    uint64_t largest = c->tolerance.is_relative ? f64_bits(s->max_error) : s->max_steps;
    const uint64_t *mildest = &t->worst_keys[LISTED_ELEMENTS - 1];
    for (size_t i = 0; i < b->count && !(is_list_full(c) && largest <= *mildest); i++)
        if (b->is_off[i] && !(is_list_full(c) && badness(c, b, i) <= *mildest))
            list_element(start + i, badness(c, b, i), t->worst_keys, c);
}

static void add_up(const tallies *t, tensor_comparison *c)
{
    c->equal = c->elements;
    for (int bin = 1; bin < DISTANCE_BINS; bin++) {
        for (int i = 0; i < TALLIES; i++) {
            c->below[bin] += t->counts[i][0][bin];
            c->above[bin] += t->counts[i][1][bin];
        }
        c->equal -= c->below[bin] + c->above[bin];
    }
    c->below[DISTANCE_BINS - 1] -= c->nan_against_number;
}

/* The value that stands for 0. */
static double zero_of(const tensor *t)
{
    return t->quant.count == 1 ? tensor_zero_point(t) : 0;
}

static bool are_plain_codes(const tensor_comparison *c)
{
    const dtype type = c->reference->dtype;
    return dtype_in(type, ON_I8 | ON_U8) && !c->tolerance.is_relative &&
           zero_of(c->reference) >= (double)dtype_min(type) &&
           zero_of(c->reference) <= (double)dtype_max(type);
}

static void take_counts(const code_counts *counts, code_ratio ratio, tensor_comparison *c)
{
    for (int k = 0; k < CODE_BITS; k++) {
        const bool is_last = k + 1 == CODE_BITS;
        c->below[k + 1] = counts->at_least[0][k] - (is_last ? 0 : counts->at_least[0][k + 1]);
        c->above[k + 1] = counts->at_least[1][k] - (is_last ? 0 : counts->at_least[1][k + 1]);
    }
    c->equal = c->elements - counts->at_least[0][0] - counts->at_least[1][0];
    c->too_low = counts->too_low;
    c->too_high = counts->too_high;
    c->toward_zero = counts->toward_zero;
    c->off_count = counts->too_low + counts->too_high;
    c->max_ulps = counts->max_steps;
    c->max_error = counts->max_steps;
    c->max_relative_error = (double)ratio.steps / ratio.size;
}

static void list_codes(const code_survey_kernels *kernels, const code_pairs *pairs, uint8_t allowed,
                       tensor_comparison *c)
{
    uint64_t worst_keys[LISTED_ELEMENTS] = {0};
    for (size_t at = 0; allowed < c->max_ulps; at++) {
        if ((at = kernels->next_beyond(pairs, at, allowed)) == pairs->count)
            return;
        list_element(at, steps_at(pairs, at), worst_keys, c);
        allowed = is_list_full(c) ? (uint8_t)worst_keys[LISTED_ELEMENTS - 1] : allowed;
    }
}

/* Gives what measure() would. */
static bool measure_codes(op_ctx *ctx, tensor_comparison *c)
{
    enum { AT_ONCE = 1 << 15 }; /* so that the second kernel finds them in the cache */
    const code_survey_kernels *kernels = KERNEL(ctx->isa, code_survey);
    const uint8_t flip = c->reference->dtype == DT_I8 ? 0x80 : 0;
    const code_pairs pairs = {c->reference->data, c->given->data, c->elements, flip};
    const uint8_t allowed = (uint8_t)smaller(c->tolerance.ulps, UINT8_MAX);
    c->equal = c->elements;
    if (c->elements == 0 || memcmp(pairs.wanted, pairs.got, pairs.count) == 0)
        return true;
    uint8_t *is_off = ctx_alloc(ctx, c->elements, 1);
    code_counts counts = {0};
    code_ratio ratio = {0, 1};
    for (size_t at = 0; at < pairs.count; at += AT_ONCE) {
        if (!is_off || !ctx_check_time(ctx))
            return false;
        const code_pairs part = {pairs.wanted + at, pairs.got + at,
                                 smaller(AT_ONCE, pairs.count - at), flip};
        kernels->count(&part, allowed, (uint8_t)(zero_of(c->reference) + flip), is_off + at,
                       &counts);
        kernels->raise_ratio(&part, &ratio);
    }
    take_counts(&counts, ratio, c);
    c->is_off = c->off_count > 0 ? is_off : NULL;
    list_codes(kernels, &pairs, allowed, c);
    return true;
}

static bool measure(op_ctx *ctx, tensor_comparison *c)
{
    survey_block b;
    tallies t = {0};
    uint8_t *is_off = NULL;
    for (size_t start = 0; start < c->elements; start += b.count) {
        b.count = block_length(start, c->elements);
        op_tolerance tolerance = tolerance_from(&c->tolerance, start);
        if (!survey(ctx->isa, &tolerance, c->reference->dtype, element_at(c->reference, start),
                    element_at(c->given, start), &b))
            continue;
        survey_summary s = KERNEL(ctx->isa, survey)->summarize(&b, zero_of(c->reference));
        c->too_low += s.too_low;
        c->too_high += s.too_high;
        c->toward_zero += s.toward_zero;
        c->max_error = fmax(c->max_error, s.max_error);
        c->max_relative_error = fmax(c->max_relative_error, s.max_relative_error);
        c->max_ulps = s.max_steps > c->max_ulps ? s.max_steps : c->max_ulps;
        count_distances(&b, &s, &t, c);
        if (b.off_count == 0)
            continue;
        is_off = is_off ? is_off : ctx_zeroed(ctx, c->elements, 1);
        if (!is_off || !ctx_check_time(ctx))
            return false;
        memcpy(is_off + start, b.is_off, b.count);
        c->off_count += b.off_count;
        list_elements(&b, &s, start, &t, c);
    }
    c->is_off = is_off;
    add_up(&t, c);
    return true;
}

/* Sequences and optionals are compared by their items' values in a row. */
static bool compare_containers(op_ctx *ctx, const op_tolerance *tolerance, const tensor *reference,
                               const tensor *given, tensor_comparison *result)
{
    const tensor views[] = {container_values(reference), container_values(given)};
    const tensor *values = ctx_copy(ctx, views, sizeof views);
    if (!values || !compare_tensors(ctx, tolerance, &values[0], &values[1], NULL, result))
        return false;
    if (!containers_are_alike(reference, given)) {
        result->wrong_shape = true;
        result->mismatches = result->elements;
    }
    return true;
}

bool compare_tensors(op_ctx *ctx, const op_tolerance *tolerance, const tensor *reference,
                     const tensor *given, const op_run *run, tensor_comparison *result)
{
    if (tensor_is_container(reference) && tensor_is_container(given))
        return compare_containers(ctx, tolerance, reference, given, result);
    size_t count = tensor_count(reference);
    *result = (tensor_comparison){
        .reference = reference,
        .given = given,
        .tolerance = *tolerance,
        .wrong_shape = !shape_equal(&reference->shape, &given->shape),
        .wrong_dtype = reference->dtype != given->dtype,
        .elements = count,
        .is_paired = reference->dtype == given->dtype && count == tensor_count(given),
    };
    if (result->is_paired && reference->data == given->data)
        result->equal = count;
    else if (result->is_paired && !(are_plain_codes(result) ? measure_codes : measure)(ctx, result))
        return false;
    if (result->wrong_shape || result->wrong_dtype) {
        result->mismatches = count;
        return find_remedy(ctx, result);
    }
    result->mismatches = result->off_count;
    if (result->mismatches > 0)
        find_clusters(result, run && reference == run->node.out ? run : NULL);
    return true;
}

size_t next_off(const tensor_comparison *c, size_t start)
{
    if (!c->is_off || start >= c->elements)
        return c->elements;
    const uint8_t *found =
        c->is_off[start] ? c->is_off + start : memchr(c->is_off + start, 1, c->elements - start);
    return found ? (size_t)(found - c->is_off) : c->elements;
}
