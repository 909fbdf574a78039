#include "ops/kernels/survey.h"

#include "ops/core/half.h"
#include "ops/kernels/row.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define BY_SIZE(suffix, T, Wrap, unused)                                                           \
    static void count_steps_##suffix(survey_block *b, dtype type, const void *wanted,              \
                                     const void *got)                                              \
    {                                                                                              \
        const T sign = (T)dtype_sign_bit(type);                                                    \
        const bool is_float = dtype_is_float(type);                                                \
        const size_t count = b->count;                                                             \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            T x = (T)ordinal(((const T *)wanted)[i], sign, is_float);                              \
            T y = (T)ordinal(((const T *)got)[i], sign, is_float);                                 \
            b->steps[i] = (T)(x > y ? x - y : y - x);                                              \
        }                                                                                          \
    }                                                                                              \
    static void flush_##suffix(size_t count, const void *in, void *out, uint64_t exponent)         \
    {                                                                                              \
        const T sign = (T)((T)1 << (8 * sizeof(T) - 1)), mask = (T)exponent;                       \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            T bits = ((const T *)in)[i];                                                           \
            ((T *)out)[i] = bits & mask ? bits : bits & sign;                                      \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_UNSIGNED(BY_SIZE, )

static void judge(survey_block *b, dtype type, survey_bound bound)
{
    const size_t count = b->count;
    uint64_t is_off[SURVEY_BLOCK];
    size_t off_count = 0;
    for (size_t i = 0; i < count; i++) {
        b->steps[i] = steps_with_nans(b->steps[i], b->wanted[i], b->got[i]);
        b->errors[i] = survey_error(b->steps[i], b->wanted[i], b->got[i]);
    }
    for (size_t i = 0; dtype_in(type, ON_I64 | ON_U64) && i < count; i++)
        b->errors[i] = (double)b->steps[i];
    for (size_t i = 0; i < count; i++) {
        if (bound.atols)
            bound.atol = bound.atols[i];
        is_off[i] = survey_accepts(bound, b->steps[i], b->errors[i], b->wanted[i]) ? 0 : 1;
        off_count += is_off[i];
    }
    for (size_t i = 0; i < count; i++)
        b->is_off[i] = (uint8_t)is_off[i];
    b->off_count = off_count;
}

static uint64_t largest(const void *values, size_t count)
{
    uint64_t result = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, (const char *)values + i * sizeof bits, sizeof bits);
        result = bits > result ? bits : result;
    }
    return result;
}

static survey_summary summarize(const survey_block *b, double zero)
{
    const size_t count = b->count;
    double ratios[SURVEY_BLOCK];
    survey_summary s = {0};
    for (size_t i = 0; i < count; i++) {
        double ratio = b->errors[i] / fabs(b->wanted[i]);
        ratio = ratio == ratio ? ratio : b->errors[i];
        ratios[i] = b->wanted[i] != 0 ? ratio : 0;
    }
    /* Doubles of 0 or more order as their bits do, and only a maximum of integers vectorizes. */
    s.max_error = f64_from_bits(largest(b->errors, count));
    s.max_relative_error = f64_from_bits(largest(ratios, count));
    s.max_steps = largest(b->steps, count);
    for (size_t i = 0, listed = b->off_count > 0 ? count : 0; i < listed; i++) {
        size_t is_off = b->is_off[i];
        s.too_low += b->got[i] < b->wanted[i] ? is_off : 0;
        s.too_high += b->got[i] > b->wanted[i] ? is_off : 0;
        s.toward_zero += fabs(b->got[i] - zero) < fabs(b->wanted[i] - zero) ? is_off : 0;
    }
    return s;
}

const survey_kernels ISA_NAME(survey) = {
    .count_steps =
        {[1] = count_steps_u8, [2] = count_steps_u16, [4] = count_steps_u32, [8] = count_steps_u64},
    .judge = judge,
    .summarize = summarize,
    .flush = {[1] = flush_u8, [2] = flush_u16, [4] = flush_u32, [8] = flush_u64},
};
