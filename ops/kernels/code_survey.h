/* Holding 8-bit codes against others, without widening them as survey.h does. A dump of a quantized
 * model has millions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/per_isa.h"

enum { CODE_BITS = 8 };

typedef struct {
    const uint8_t *wanted, *got;
    size_t count;
    uint8_t flip; /* 0x80 for INT8. A flipped code is unsigned, and `flip` more than its value */
} code_pairs;

typedef struct {
    /* [whether `got` is above][k]: the pairs that are 2^k or more apart. */
    size_t at_least[2][CODE_BITS];
    size_t too_low, too_high, toward_zero; /* of those that are off */
    uint8_t max_steps;
} code_counts;

/* steps / size, where size is |wanted|. */
typedef struct {
    uint8_t steps, size;
} code_ratio;

typedef struct {
    /* Adds to `counts`. Pairs more than `allowed` apart are off. `zero` is flipped. */
    void (*count)(const code_pairs *p, uint8_t allowed, uint8_t zero, uint8_t *is_off,
                  code_counts *counts);
    /* The first pair from `start` on that is more than `steps` apart, or the count. */
    size_t (*next_beyond)(const code_pairs *p, size_t start, uint8_t steps);
    /* Raises `ratio` to the largest relative error. A wanted value of 0 has none. */
    void (*raise_ratio)(const code_pairs *p, code_ratio *ratio);
} code_survey_kernels;

DECLARE_KERNEL(code_survey_kernels, code_survey);

static inline uint8_t codes_apart(uint8_t a, uint8_t b)
{
    return (uint8_t)((a > b ? a : b) - (a > b ? b : a));
}

static inline uint8_t steps_at(const code_pairs *p, size_t i)
{
    return codes_apart(p->wanted[i] ^ p->flip, p->got[i] ^ p->flip);
}
