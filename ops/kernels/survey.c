#include "ops/kernels/survey.h"

#include "ops/core/half.h"
#include "ops/kernels/row.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define BY_SIZE(suffix, T, Wrap, unused)                                                           \
    static void count_steps_##suffix(survey_block *b, dtype type, const void *wanted,              \
                                     const void *got)                                              \
    {                                                                                              \
        const uint64_t sign = (uint64_t)1 << (8 * sizeof(T) - 1);                                  \
        const size_t count = b->count;                                                             \
        INDEPENDENT for (size_t i = 0; i < count; i++)                                             \
        {                                                                                          \
            T x = (T)ordinal(((const T *)wanted)[i], sign, type);                                  \
            T y = (T)ordinal(((const T *)got)[i], sign, type);                                     \
            b->steps[i] = (T)(x > y ? x - y : y - x);                                              \
        }                                                                                          \
    }                                                                                              \
    static void flush_##suffix(size_t count, const void *in, void *out, uint64_t exponent)         \
    {                                                                                              \
        const T sign = (T)((T)1 << (8 * sizeof(T) - 1)), mask = (T)exponent;                       \
        INDEPENDENT for (size_t i = 0; i < count; i++)                                             \
        {                                                                                          \
            T bits = ((const T *)in)[i];                                                           \
            ((T *)out)[i] = bits & mask ? bits : bits & sign;                                      \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_UNSIGNED(BY_SIZE, )

/* Doubles of 0 or more order as their bits do, and only a maximum of integers vectorizes. */
static int64_t larger_bits(int64_t so_far, double value)
{
    int64_t bits = (int64_t)f64_bits(value);
    return bits > so_far ? bits : so_far;
}

static void judge(survey_block *b, bool is_float, survey_bound bound)
{
    const size_t count = b->count;
    int64_t max_error = 0, max_relative = 0;
    uint64_t max_steps = 0, is_off[SURVEY_BLOCK];
    size_t off_count = 0;
    for (size_t i = 0; i < count; i++) {
        double wanted = b->wanted[i], got = b->got[i];
        uint64_t steps = steps_with_nans(b->steps[i], wanted, got);
        double error = survey_error(steps, wanted, got, is_float), ratio = error / fabs(wanted);
        ratio = ratio == ratio ? ratio : error;
        is_off[i] = survey_accepts(bound, steps, error, wanted) ? 0 : 1;
        off_count += is_off[i];
        b->steps[i] = steps;
        max_steps = steps > max_steps ? steps : max_steps;
        max_error = larger_bits(max_error, error);
        max_relative = larger_bits(max_relative, wanted != 0 ? ratio : 0);
    }
    for (size_t i = 0; i < count; i++)
        b->is_off[i] = (uint8_t)is_off[i];
    b->off_count = off_count;
    b->max_steps = max_steps;
    b->max_error = f64_from_bits((uint64_t)max_error);
    b->max_relative_error = f64_from_bits((uint64_t)max_relative);
}

const survey_kernels ISA_NAME(survey) = {
    .count_steps =
        {[1] = count_steps_u8, [2] = count_steps_u16, [4] = count_steps_u32, [8] = count_steps_u64},
    .judge = judge,
    .flush = {[1] = flush_u8, [2] = flush_u16, [4] = flush_u32, [8] = flush_u64},
};
