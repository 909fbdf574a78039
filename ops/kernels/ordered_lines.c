#include "ops/kernels/ordered_lines.h"

#include <math.h>
#include <string.h>

#include "ops/kernels/nan.h"

/* Lines whose sums are kept at once. */
enum { TOGETHER = 64 };

ALWAYS_INLINE void sum_lines(float_lines l, size_t apart, bool is_reversed, bool is_exclusive)
{
    for (size_t first = 0; first < l.count; first += TOGETHER) {
        const size_t count = smaller(TOGETHER, l.count - first);
        float sums[TOGETHER] = {0};
        for (size_t i = 0; i < l.length; i++) {
            const size_t at = first * apart + (is_reversed ? l.length - 1 - i : i) * l.step;
            INDEPENDENT
            for (size_t k = 0; k < count; k++) {
                const float before = sums[k];
                sums[k] += l.in[at + k * apart];
                l.out[at + k * apart] = settled_f32(is_exclusive ? before : sums[k]);
            }
        }
    }
}

static void running_sums(float_lines l, bool is_reversed, bool is_exclusive)
{
    if (l.step > 1)
        sum_lines(l, 1, is_reversed, is_exclusive);
    else
        sum_lines(l, l.length, is_reversed, is_exclusive);
}

static void normalize(float_lines l, float shortest)
{
    for (size_t first = 0; first < l.count; first += TOGETHER) {
        const size_t count = smaller(TOGETHER, l.count - first);
        const float *in = l.in + first * l.length;
        float *out = l.out + first * l.length, sums[TOGETHER];
        for (size_t k = 0; k < count; k++) {
            float sum = 0;
            for (size_t i = k * l.length; i < (k + 1) * l.length; i++)
                sum += in[i] * in[i];
            sums[k] = sum;
        }
        for (size_t k = 0; k < count; k++) {
            const float root = sqrtf(sums[k]), divisor = root < shortest ? shortest : root;
            for (size_t i = k * l.length; i < (k + 1) * l.length; i++)
                out[i] = settled_f32(in[i] / divisor);
        }
    }
}

/* Integers keep the loop free of branches. The sign of a zero makes no difference to them, and a
 * NaN counts as the first value, which it then cannot beat. */
ALWAYS_INLINE size_t find_least(const float *values, int32_t count, float sign)
{
    int64_t best = INT64_MAX;
    const float first = values[0];
    for (int32_t i = 0; i < count; i++) {
        const float value = sign * (values[i] == values[i] ? values[i] : first) + 0.0f;
        int32_t bits;
        memcpy(&bits, &value, sizeof bits);
        const int32_t key = bits ^ (bits < 0 ? INT32_MAX : 0);
        const int64_t key_and_position = (int64_t)((uint64_t)key << 32 | (uint32_t)i);
        best = key_and_position < best ? key_and_position : best;
    }
    return (uint32_t)best;
}

static size_t find_extreme(const float *values, size_t count, bool seeks_minimum)
{
    return seeks_minimum ? find_least(values, (int32_t)count, 1)
                         : find_least(values, (int32_t)count, -1);
}

static size_t count_up_to(const float *values, size_t count, float limit)
{
    enum { BLOCK = 16 };
    size_t passed = 0;
    for (; passed + BLOCK <= count; passed += BLOCK) {
        int32_t within = 0;
#pragma GCC unroll 1
        for (size_t i = 0; i < BLOCK; i++)
            within += values[passed + i] <= limit;
        if (within < BLOCK)
            break;
    }
    while (passed < count && values[passed] <= limit)
        passed++;
    return passed;
}

const ordered_line_kernels ISA_NAME(ordered_lines) = {running_sums, normalize, find_extreme,
                                                      count_up_to};
