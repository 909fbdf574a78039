/* SplitMix64. Only exact or correctly rounded operations follow it, so a seed gives the same values
 * on every machine. Draw in separate statements: C leaves the order of arguments open. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *r)
{
    uint64_t z = r->state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* From `low` to `high`, both included. */
static inline int64_t rng_between(rng *r, int64_t low, int64_t high)
{
    uint64_t span = (uint64_t)high - (uint64_t)low + 1, bits = rng_next(r);
    return (int64_t)((uint64_t)low + (span > 0 ? bits % span : bits));
}

static inline bool rng_one_in(rng *r, uint64_t odds)
{
    return rng_next(r) % odds == 0;
}

static inline double rng_real(rng *r, double low, double high)
{
    return low + (high - low) * ((double)(rng_next(r) >> 11) * 0x1p-53);
}
