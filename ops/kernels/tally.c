#include "ops/kernels/tally.h"

#include "ops/core/sizes.h"
#include "ops/kernels/partials.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): T and Total are types */
#define ACROSS_PASS(T, Total, combine, step, terms)                                                \
    for (; j + (terms) <= s.length; j += (terms)) {                                                \
        const T *restrict in = (const T *)s.in + g * s.group_step + j * s.stride;                  \
        INDEPENDENT for (size_t i = 0; i < s.count; i++)                                           \
        {                                                                                          \
            Total total = totals[i];                                                               \
            _Pragma("GCC unroll 3") for (size_t k = 0; k < (terms); k++)                           \
            {                                                                                      \
                const Total next = (Total)in[i * (step) + k * s.stride];                           \
                total = (Total)combine(total, next);                                               \
            }                                                                                      \
            totals[i] = total;                                                                     \
        }                                                                                          \
    }

/* Takes `terms` elements into each total at once while it can, to store less often. */
#define ACROSS_LOOP(T, Total, combine, step, terms)                                                \
    for (size_t g = 0; g < s.groups; g++) {                                                        \
        Total *restrict totals = (Total *)s.totals + g * s.count;                                  \
        size_t j = 0;                                                                              \
        if ((terms) > 1)                                                                           \
            ACROSS_PASS(T, Total, combine, step, terms)                                            \
        ACROSS_PASS(T, Total, combine, step, 1)                                                    \
    }

/* Besides 1, `usual_step` gets a loop of its own: FP32 pools mostly have a stride of 2. */
#define ACROSS(name, T, Total, combine, usual_step)                                                \
    static void name##_across(const tally_span *span)                                              \
    {                                                                                              \
        const tally_span s = *span;                                                                \
        if (s.step == 1)                                                                           \
            ACROSS_LOOP(T, Total, combine, 1, sizeof(T) < 8 ? 3 : 1)                               \
        else if (s.step == (usual_step))                                                           \
            ACROSS_LOOP(T, Total, combine, usual_step, 3)                                          \
        else                                                                                       \
            ACROSS_LOOP(T, Total, combine, s.step, 1)                                              \
    }

#define ALONG(name, T, Total, combine)                                                             \
    static void name##_along(void *totals, const void *rows_, size_t rows, size_t length)          \
    {                                                                                              \
        for (size_t r = 0; r < rows; r++) {                                                        \
            const T *in = (const T *)rows_ + r * length;                                           \
            Total total = ((Total *)totals)[r];                                                    \
            COMBINE_RUN(Total, combine, total, length, in[i]);                                     \
            ((Total *)totals)[r] = total;                                                          \
        }                                                                                          \
    }

#define TALLY(name, T, Total, combine, usual_step)                                                 \
    ACROSS(name, T, Total, combine, usual_step)                                                    \
    ALONG(name, T, Total, combine)

/* Bytes are first summed in 16 bits, which takes half the vectors and a third of the widening. */
#define BYTE_SUM(name, T)                                                                          \
    ACROSS(name##_plainly, T, uint32_t, COMBINE_SUM, 1)                                            \
    ACROSS(name##_briefly, T, int16_t, COMBINE_SUM, 1)                                             \
    ALONG(name, T, uint32_t, COMBINE_SUM)                                                          \
    static void name##_across(const tally_span *span)                                              \
    {                                                                                              \
        sum_bytes(span, name##_plainly_across, name##_briefly_across);                             \
    }

#define DIVIDE(name, Total, formula)                                                               \
    static void name(void *totals, size_t count, size_t terms)                                     \
    {                                                                                              \
        for (Total *x = totals; x < (Total *)totals + count; x++)                                  \
            *x = (Total)(formula);                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef void across_fn(const tally_span *span);

static void sum_bytes(const tally_span *s, across_fn *plainly, across_fn *briefly)
{
    enum { FEWEST_TERMS = 6, MOST_TERMS = INT16_MAX / UINT8_MAX, MOST_TOTALS = 512 };
    if (s->length < FEWEST_TERMS || s->groups > 1 || s->count > MOST_TOTALS) {
        plainly(s);
        return;
    }
    uint32_t *totals = s->totals;
    for (size_t j = 0; j < s->length; j += MOST_TERMS) {
        int16_t partials[MOST_TOTALS] = {0};
        briefly(&(tally_span){partials, (const char *)s->in + j * s->stride, 1, 0, s->count,
                              s->step, smaller(s->length - j, MOST_TERMS), s->stride});
        for (size_t i = 0, count = s->count; i < count; i++) {
            int32_t partial = partials[i];
            totals[i] += (uint32_t)partial;
        }
    }
}

TALLY(sum_f32, float, double, COMBINE_SUM, 2)
TALLY(sum_f64, double, double, COMBINE_SUM, 1)
BYTE_SUM(sum_i8, int8_t)
BYTE_SUM(sum_u8, uint8_t)
TALLY(sum_i16, int16_t, uint32_t, COMBINE_SUM, 1)
TALLY(sum_64, uint64_t, uint64_t, COMBINE_SUM, 1)

ACROSS(sum_in_order, float, float, COMBINE_SUM, 1)

static void sum_in_order_along(void *totals, const void *in, size_t rows, size_t length)
{
    for (size_t r = 0; r < rows; r++) {
        float total = 0;
        for (size_t i = 0; i < length; i++)
            total += ((const float *)in)[r * length + i];
        ((float *)totals)[r] = total;
    }
}

#define COMBINE_LESSER(total, x) ((x) < (total) ? (x) : (total))

TALLY(max_f32, float, float, COMBINE_MAX, 1)
TALLY(max_f64, double, double, COMBINE_MAX, 1)
TALLY(greatest_f32, float, float, COMBINE_GREATER, 2)
TALLY(greatest_f64, double, double, COMBINE_GREATER, 1)
TALLY(max_i8, int8_t, int8_t, COMBINE_GREATER, 1)
TALLY(max_u8, uint8_t, uint8_t, COMBINE_GREATER, 1)
TALLY(max_i16, int16_t, int16_t, COMBINE_GREATER, 1)
TALLY(max_i64, int64_t, int64_t, COMBINE_GREATER, 1)
TALLY(max_u64, uint64_t, uint64_t, COMBINE_GREATER, 1)
TALLY(min_f32, float, float, COMBINE_MIN, 1)
TALLY(min_f64, double, double, COMBINE_MIN, 1)
TALLY(min_i64, int64_t, int64_t, COMBINE_LESSER, 1)
TALLY(min_u64, uint64_t, uint64_t, COMBINE_LESSER, 1)

DIVIDE(divide_f32, float, *x / (float)terms)
DIVIDE(divide_f64, double, *x / (double)terms)
/* FP64 keeps a quotient of 32-bit numbers on the right side of every half, and it vectorizes. */
DIVIDE(divide_i32, int32_t, *x / (double)terms + (*x < 0 ? -0.5 : 0.5))
DIVIDE(divide_i64, int64_t, *x / (int64_t)terms)
DIVIDE(divide_u64, uint64_t, *x / terms)

#define ENTRY(name, total)                                                                         \
    {                                                                                              \
        total, name##_across, name##_along                                                         \
    }
#define INTEGER_SUMS                                                                               \
    [DT_I8] = ENTRY(sum_i8, DT_I32), [DT_U8] = ENTRY(sum_u8, DT_I32),                              \
    [DT_I16] = ENTRY(sum_i16, DT_I32), [DT_I64] = ENTRY(sum_64, DT_I64),                           \
    [DT_U64] = ENTRY(sum_64, DT_U64)
#define INTEGER_MAXIMA                                                                             \
    [DT_I8] = ENTRY(max_i8, DT_I8), [DT_U8] = ENTRY(max_u8, DT_U8),                                \
    [DT_I16] = ENTRY(max_i16, DT_I16), [DT_I64] = ENTRY(max_i64, DT_I64),                          \
    [DT_U64] = ENTRY(max_u64, DT_U64)

const tally_kernels ISA_NAME(tally) = {
    .on[TALLY_SUM] =
        {INTEGER_SUMS, [DT_F32] = ENTRY(sum_f32, DT_F64), [DT_F64] = ENTRY(sum_f64, DT_F64)},
    .on[TALLY_SUM_IN_ORDER] = {INTEGER_SUMS, [DT_F32] = ENTRY(sum_in_order, DT_F32)},
    .on[TALLY_MAX] =
        {INTEGER_MAXIMA, [DT_F32] = ENTRY(max_f32, DT_F32), [DT_F64] = ENTRY(max_f64, DT_F64)},
    .on[TALLY_MIN] = {[DT_I64] = ENTRY(min_i64, DT_I64),
                      [DT_U64] = ENTRY(min_u64, DT_U64),
                      [DT_F32] = ENTRY(min_f32, DT_F32),
                      [DT_F64] = ENTRY(min_f64, DT_F64)},
    .on[TALLY_GREATEST] = {INTEGER_MAXIMA, [DT_F32] = ENTRY(greatest_f32, DT_F32),
                           [DT_F64] = ENTRY(greatest_f64, DT_F64)},
    .divide = {[DT_F32] = divide_f32,
               [DT_F64] = divide_f64,
               [DT_I32] = divide_i32,
               [DT_I64] = divide_i64,
               [DT_U64] = divide_u64},
};
