/* FP32 operators whose steps along a line have a fixed order. Each settles the NaN that it
 * writes. */
#pragma once

#include "ops/kernels/row.h"

/* If `step` is 1, the lines follow each other. Otherwise they lie side by side. */
typedef struct {
    size_t count, length, step;
    const float *in;
    float *out;
} float_lines;

typedef struct {
    /* The running sums from 0. With `is_exclusive`, each leaves out its own element. */
    void (*running_sums)(float_lines lines, bool is_reversed, bool is_exclusive);
    /* For a `step` of 1. Divides each line by the root of its squares' sum, or by `shortest`. */
    void (*normalize)(float_lines lines, float shortest);
    /* The position of the first minimum or maximum among fewer than 2^31 values. The first value is
     * no NaN, and later ones are passed over. */
    size_t (*find_extreme)(const float *values, size_t count, bool seeks_minimum);
    /* How many of the first values are at most `limit`. */
    size_t (*count_up_to)(const float *values, size_t count, float limit);
} ordered_line_kernels;

DECLARE_KERNEL(ordered_line_kernels, ordered_lines);
