#include "ops/kernels/code_survey.h"

#include <string.h>

#include "ops/core/sizes.h"

#if defined(__AVX512F__)
enum { WIDTH = 64 };
#elif defined(__AVX2__)
enum { WIDTH = 32 };
#else
enum { WIDTH = 16 };
#endif

/* Comparing two gives all ones in each lane where that holds. */
typedef uint8_t bytes __attribute__((vector_size(WIDTH)));

/* Each lane counts in a byte, and is added up before that wraps. */
typedef struct {
    bytes at_least[2][CODE_BITS];
    bytes too_low, too_high, toward_zero, max_steps;
} lane_counts;

ALWAYS_INLINE bytes larger(bytes a, bytes b)
{
    const bytes is_first = (bytes)(a > b);
    return (a & is_first) | (b & ~is_first);
}

ALWAYS_INLINE bytes apart(bytes a, bytes b)
{
    const bytes high = larger(a, b);
    return (high - a) | (high - b);
}

ALWAYS_INLINE code_pairs part_of(const code_pairs *p, size_t start, size_t count)
{
    return (code_pairs){p->wanted + start, p->got + start, count, p->flip};
}

/* For up to WIDTH pairs. The other lanes are equal, so they count for nothing. */
ALWAYS_INLINE void count_vector(code_pairs p, bytes allowed, bytes zero, uint8_t *is_off,
                                lane_counts *c)
{
    bytes wanted = {0}, got = {0};
    memcpy(&wanted, p.wanted, p.count);
    memcpy(&got, p.got, p.count);
    wanted ^= p.flip;
    got ^= p.flip;
    const bytes high = larger(wanted, got), below = high - got, above = high - wanted;
    UNROLLED
    for (int k = 0; k < CODE_BITS; k++) {
        c->at_least[0][k] -= (bytes)(below >= (uint8_t)(1 << k));
        c->at_least[1][k] -= (bytes)(above >= (uint8_t)(1 << k));
    }
    const bytes off = (bytes)((below | above) > allowed), flags = off & 1;
    memcpy(is_off, &flags, p.count);
    c->too_low -= (bytes)(below > allowed);
    c->too_high -= (bytes)(above > allowed);
    c->toward_zero -= off & (bytes)(apart(got, zero) < apart(wanted, zero));
    c->max_steps = larger(c->max_steps, below | above);
}

static size_t total_of(const bytes *counts)
{
    uint16_t total = 0;
    for (size_t i = 0; i < WIDTH; i++)
        total = (uint16_t)(total + ((const uint8_t *)counts)[i]);
    return total;
}

static void add_up(lane_counts c, code_counts *counts)
{
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < CODE_BITS; k++)
            counts->at_least[side][k] += total_of(&c.at_least[side][k]);
    counts->too_low += total_of(&c.too_low);
    counts->too_high += total_of(&c.too_high);
    counts->toward_zero += total_of(&c.toward_zero);
    for (size_t i = 0; i < WIDTH; i++)
        counts->max_steps = c.max_steps[i] > counts->max_steps ? c.max_steps[i] : counts->max_steps;
}

static void count(const code_pairs *given, uint8_t allowed, uint8_t zero, uint8_t *is_off,
                  code_counts *counts)
{
    const code_pairs p = *given;
    const bytes all_allowed = (bytes){0} + allowed, zeros = (bytes){0} + zero;
    size_t at = 0;
    while (at + WIDTH <= p.count) {
        lane_counts c = {0};
        for (size_t left = smaller(UINT8_MAX, (p.count - at) / WIDTH); left > 0; left--) {
            count_vector(part_of(&p, at, WIDTH), all_allowed, zeros, is_off + at, &c);
            at += WIDTH;
        }
        add_up(c, counts);
    }
    if (at < p.count) {
        lane_counts c = {0};
        count_vector(part_of(&p, at, p.count - at), all_allowed, zeros, is_off + at, &c);
        add_up(c, counts);
    }
}

/* What the two searches are after is rare. So they ask of a stretch whether it has any, which
 * vectorizes, before they go through it. */
enum { STRETCH = 512 };

static size_t next_beyond(const code_pairs *p, size_t start, uint8_t steps)
{
    for (; start + STRETCH <= p->count; start += STRETCH) {
        const code_pairs stretch = part_of(p, start, STRETCH);
        uint8_t most = 0;
        for (size_t i = 0; i < STRETCH; i++)
            most = steps_at(&stretch, i) > most ? steps_at(&stretch, i) : most;
        if (most > steps)
            break;
    }
    while (start < p->count && steps_at(p, start) <= steps)
        start++;
    return start;
}

ALWAYS_INLINE code_ratio ratio_at(const code_pairs *p, size_t i)
{
    const uint8_t size = codes_apart(p->wanted[i] ^ p->flip, p->flip);
    return (code_ratio){size > 0 ? steps_at(p, i) : 0, size};
}

/* Above 0 if `a` is the larger. */
ALWAYS_INLINE uint16_t excess(code_ratio a, code_ratio b)
{
    const uint16_t left = (uint16_t)(a.steps * b.size), right = (uint16_t)(b.steps * a.size);
    return (uint16_t)((left > right ? left : right) - right);
}

static void raise_ratio(const code_pairs *p, code_ratio *ratio)
{
    code_ratio largest = *ratio;
    for (size_t start = 0; start < p->count; start += STRETCH) {
        const code_pairs stretch = part_of(p, start, smaller(STRETCH, p->count - start));
        uint16_t any = 0;
        for (size_t i = 0; i < stretch.count; i++)
            any |= excess(ratio_at(&stretch, i), largest);
        for (size_t i = 0; any && i < stretch.count; i++)
            if (excess(ratio_at(&stretch, i), largest))
                largest = ratio_at(&stretch, i);
    }
    *ratio = largest;
}

const code_survey_kernels ISA_NAME(code_survey) = {count, next_beyond, raise_ratio};
