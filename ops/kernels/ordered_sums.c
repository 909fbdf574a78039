#include "ops/kernels/ordered_sums.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* gcc would unroll a loop over the lanes before it tries to vectorize it. */
#define ACROSS_LANES _Pragma("GCC unroll 1")

ALWAYS_INLINE void add_to_column(const sum_terms *t, size_t column, size_t first, size_t end,
                                 size_t step, bool fuses, float *sums)
{
    float own[SUM_LANES];
    memcpy(own, sums, sizeof own);
    for (size_t k = first; k < end; k += step) {
        const float weight = t->columns[column][t->offsets[k]], *x = t->inputs[k];
        ACROSS_LANES for (size_t l = 0; l < SUM_LANES; l++) own[l] =
            fuses ? fmaf(x[l], weight, own[l]) : x[l] * weight + own[l];
    }
    memcpy(sums, own, sizeof own);
}

/* With all columns at once, no multiply-add waits for the one before. */
static void add_fused_to_all(const sum_terms *t, size_t first, size_t end, size_t step,
                             float_sums *sums)
{
    float_sums own = *sums;
    for (size_t k = first; k < end; k += step) {
        const float *x = t->inputs[k];
        UNROLLED
        for (size_t c = 0; c < SUM_COLUMNS; c++) {
            const float weight = t->columns[c][t->offsets[k]];
            ACROSS_LANES for (size_t l = 0; l < SUM_LANES; l++) own.at[c][l] =
                fmaf(x[l], weight, own.at[c][l]);
        }
    }
    *sums = own;
}

static void add_fused(const sum_terms *t, size_t first, size_t end, size_t step, float_sums *sums)
{
    if (t->column_count == SUM_COLUMNS) {
        add_fused_to_all(t, first, end, step, sums);
        return;
    }
    for (size_t c = 0; c < t->column_count; c++)
        add_to_column(t, c, first, end, step, true, sums->at[c]);
}

static void add_rounded(const sum_terms *t, size_t first, size_t end, size_t step, float_sums *sums)
{
    for (size_t c = 0; c < t->column_count; c++)
        add_to_column(t, c, first, end, step, false, sums->at[c]);
}

/* Every value here is a whole number below 2^24, so FP32 is exact. */
static void sum_saturated_pairs(const sum_terms *t, size_t count, float input_zero_point,
                                const float weight_zero_points[SUM_COLUMNS], integer_sums *sums)
{
    for (size_t c = 0; c < t->column_count; c++) {
        uint32_t own[SUM_LANES] = {0};
        for (size_t k = 0; k < count; k += 2) {
            const bool is_pair = k + 1 < count;
            const float *x0 = t->inputs[k], *x1 = t->inputs[k + is_pair];
            const float w0 = t->columns[c][t->offsets[k]];
            const float w1 = is_pair ? t->columns[c][t->offsets[k + 1]] : 0;
            const float centred0 = w0 - weight_zero_points[c];
            const float centred1 = is_pair ? w1 - weight_zero_points[c] : 0;
            ACROSS_LANES for (size_t l = 0; l < SUM_LANES; l++)
            {
                const int32_t pair = (int32_t)(x0[l] * w0 + x1[l] * w1);
                const int32_t floored = pair < INT16_MIN ? INT16_MIN : pair;
                const int32_t kept = floored > INT16_MAX ? INT16_MAX : floored;
                const float exact =
                    (x0[l] - input_zero_point) * centred0 + (x1[l] - input_zero_point) * centred1;
                own[l] += (uint32_t)((int32_t)exact + kept - pair);
            }
        }
        memcpy(sums->at[c], own, sizeof own);
    }
}

const ordered_sum_kernels ISA_NAME(ordered_sums) = {add_fused, add_rounded, sum_saturated_pairs};
