/* Sums of products whose order the caller chooses, for runtimes whose order must be followed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/per_isa.h"

/* One call serves so many columns of weights, and so many positions of the input. */
enum { SUM_COLUMNS = 6, SUM_LANES = 16 };

/* Term k of column c and lane l is inputs[k][l] * columns[c][offsets[k]]. */
typedef struct {
    const float (*inputs)[SUM_LANES];
    const float *columns[SUM_COLUMNS];
    size_t column_count;
    const size_t *offsets;
} sum_terms;

typedef struct {
    float at[SUM_COLUMNS][SUM_LANES];
} float_sums;

typedef struct {
    uint32_t at[SUM_COLUMNS][SUM_LANES];
} integer_sums;

/* The first two add terms first, first + step, ... below `end` to `sums`, in that order. */
typedef struct {
    void (*add_fused)(const sum_terms *t, size_t first, size_t end, size_t step, float_sums *sums);
    /* It rounds each product before it adds it. */
    void (*add_rounded)(const sum_terms *t, size_t first, size_t end, size_t step,
                        float_sums *sums);
    /* For operands that hold bytes. It sums (input - zero point) * (weight - zero point), and what
     * is lost where two neighbouring products of the bytes themselves pass the range of INT16. */
    void (*sum_saturated_pairs)(const sum_terms *t, size_t count, float input_zero_point,
                                const float weight_zero_points[SUM_COLUMNS], integer_sums *sums);
} ordered_sum_kernels;

DECLARE_KERNEL(ordered_sum_kernels, ordered_sums);
