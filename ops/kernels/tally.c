#include "ops/kernels/tally.h"

#include "ops/core/sizes.h"
#include "ops/kernels/nan.h"
#include "ops/kernels/partials.h"

/* Sums. FP32 pools mostly have a stride of 2. Integers are summed unsigned, so that they wrap. */

#define NAME sum_f32
#define ELEMENT float
#define TOTAL double
#define COMBINE COMBINE_SUM
#define USUAL_STEP 2
#include "ops/kernels/tally_loops.h"

#define NAME sum_f64
#define ELEMENT double
#define TOTAL double
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

#define NAME sum_i16
#define ELEMENT int16_t
#define TOTAL uint32_t
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

#define NAME sum_64
#define ELEMENT uint64_t
#define TOTAL uint64_t
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

#define NAME narrow_sum_f32
#define ELEMENT float
#define TOTAL float
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

static void sum_in_order_along(void *totals, const void *in, size_t rows, size_t length)
{
    for (size_t r = 0; r < rows; r++) {
        float total = 0;
        for (size_t i = 0; i < length; i++)
            total += ((const float *)in)[r * length + i];
        ((float *)totals)[r] = total;
    }
}

/* Sums of bytes, in 32 bits and in 16. */

#define NAME wide_sum_i8
#define ELEMENT int8_t
#define TOTAL uint32_t
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

#define NAME wide_sum_u8
#define ELEMENT uint8_t
#define TOTAL uint32_t
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

#define NAME narrow_sum_i8
#define ELEMENT int8_t
#define TOTAL int16_t
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

#define NAME narrow_sum_u8
#define ELEMENT uint8_t
#define TOTAL int16_t
#define COMBINE COMBINE_SUM
#include "ops/kernels/tally_loops.h"

typedef void across_fn(const tally_span *span);

/* Summing in 16 bits first takes half the vectors and a third of the widening. */
static void sum_bytes(const tally_span *s, across_fn *wide, across_fn *narrow)
{
    enum { FEWEST_TERMS = 6, MOST_TERMS = INT16_MAX / UINT8_MAX, MOST_TOTALS = 512 };
    if (s->length < FEWEST_TERMS || s->groups > 1 || s->count > MOST_TOTALS) {
        wide(s);
        return;
    }
    uint32_t *totals = s->totals;
    for (size_t taken = 0; taken < s->length; taken += MOST_TERMS) {
        int16_t partials[MOST_TOTALS] = {0};
        tally_span part = *s;
        part.totals = partials;
        part.in = (const char *)s->in + taken * s->stride;
        part.length = smaller(s->length - taken, MOST_TERMS);
        narrow(&part);
        for (size_t i = 0, count = s->count; i < count; i++) {
            int32_t partial = partials[i];
            totals[i] += (uint32_t)partial;
        }
    }
}

/* The order of an integer sum is free, and a plain loop is quicker on short rows than partial sums.
 */
#define SUM_BYTE_ROWS(name, Element)                                                               \
    static void name(void *totals, const void *matrix, size_t rows, size_t length)                 \
    {                                                                                              \
        for (size_t r = 0; r < rows; r++) {                                                        \
            uint32_t total = 0;                                                                    \
            for (size_t i = r * length; i < (r + 1) * length; i++) {                               \
                const uint32_t term = (uint32_t)((const Element *)matrix)[i];                      \
                total += term;                                                                     \
            }                                                                                      \
            ((uint32_t *)totals)[r] += total;                                                      \
        }                                                                                          \
    }
SUM_BYTE_ROWS(sum_i8_along, int8_t)
SUM_BYTE_ROWS(sum_u8_along, uint8_t)

static void sum_i8_across(const tally_span *span)
{
    sum_bytes(span, wide_sum_i8_across, narrow_sum_i8_across);
}

static void sum_u8_across(const tally_span *span)
{
    sum_bytes(span, wide_sum_u8_across, narrow_sum_u8_across);
}

/* Maxima and minima. */

#define NAME max_f32
#define ELEMENT float
#define TOTAL float
#define COMBINE COMBINE_MAX
#include "ops/kernels/tally_loops.h"

#define NAME max_f64
#define ELEMENT double
#define TOTAL double
#define COMBINE COMBINE_MAX
#include "ops/kernels/tally_loops.h"

#define NAME greatest_f32
#define ELEMENT float
#define TOTAL float
#define COMBINE COMBINE_GREATER
#define USUAL_STEP 2
#include "ops/kernels/tally_loops.h"

#define NAME greatest_f64
#define ELEMENT double
#define TOTAL double
#define COMBINE COMBINE_GREATER
#include "ops/kernels/tally_loops.h"

#define NAME max_i8
#define ELEMENT int8_t
#define TOTAL int8_t
#define COMBINE COMBINE_GREATER
#include "ops/kernels/tally_loops.h"

#define NAME max_u8
#define ELEMENT uint8_t
#define TOTAL uint8_t
#define COMBINE COMBINE_GREATER
#include "ops/kernels/tally_loops.h"

#define NAME max_i16
#define ELEMENT int16_t
#define TOTAL int16_t
#define COMBINE COMBINE_GREATER
#include "ops/kernels/tally_loops.h"

#define NAME max_i64
#define ELEMENT int64_t
#define TOTAL int64_t
#define COMBINE COMBINE_GREATER
#include "ops/kernels/tally_loops.h"

#define NAME max_u64
#define ELEMENT uint64_t
#define TOTAL uint64_t
#define COMBINE COMBINE_GREATER
#include "ops/kernels/tally_loops.h"

#define NAME min_f32
#define ELEMENT float
#define TOTAL float
#define COMBINE COMBINE_MIN
#include "ops/kernels/tally_loops.h"

#define NAME min_f64
#define ELEMENT double
#define TOTAL double
#define COMBINE COMBINE_MIN
#include "ops/kernels/tally_loops.h"

#define NAME min_i64
#define ELEMENT int64_t
#define TOTAL int64_t
#define COMBINE COMBINE_LESSER
#include "ops/kernels/tally_loops.h"

#define NAME min_u64
#define ELEMENT uint64_t
#define TOTAL uint64_t
#define COMBINE COMBINE_LESSER
#include "ops/kernels/tally_loops.h"

static void divide_f32(void *totals, size_t count, size_t terms)
{
    for (float *x = totals; x < (float *)totals + count; x++)
        *x = settled_f32(*x / (float)terms);
}

static void divide_f64(void *totals, size_t count, size_t terms)
{
    for (double *x = totals; x < (double *)totals + count; x++)
        *x = settled_f64(*x / (double)terms);
}

/* FP64 keeps a quotient of 32-bit numbers on the right side of every half, and it vectorizes. */
static void divide_i32(void *totals, size_t count, size_t terms)
{
    for (int32_t *x = totals; x < (int32_t *)totals + count; x++)
        *x = (int32_t)(*x / (double)terms + (*x < 0 ? -0.5 : 0.5));
}

static void divide_i64(void *totals, size_t count, size_t terms)
{
    for (int64_t *x = totals; x < (int64_t *)totals + count; x++)
        *x = *x / (int64_t)terms;
}

static void divide_u64(void *totals, size_t count, size_t terms)
{
    for (uint64_t *x = totals; x < (uint64_t *)totals + count; x++)
        *x = *x / terms;
}

static void settle_f32(void *totals, size_t count)
{
    for (float *x = totals; x < (float *)totals + count; x++)
        *x = settled_f32(*x);
}

static void settle_f64(void *totals, size_t count)
{
    for (double *x = totals; x < (double *)totals + count; x++)
        *x = settled_f64(*x);
}

const tally_kernels ISA_NAME(tally) = {
    .on[TALLY_SUM] =
        {
            [DT_I8] = {DT_I32, sum_i8_across, sum_i8_along},
            [DT_U8] = {DT_I32, sum_u8_across, sum_u8_along},
            [DT_I16] = {DT_I32, sum_i16_across, sum_i16_along},
            [DT_I64] = {DT_I64, sum_64_across, sum_64_along},
            [DT_U64] = {DT_U64, sum_64_across, sum_64_along},
            [DT_F32] = {DT_F64, sum_f32_across, sum_f32_along},
            [DT_F64] = {DT_F64, sum_f64_across, sum_f64_along},
        },
    .on[TALLY_SUM_IN_ORDER] =
        {
            [DT_I8] = {DT_I32, sum_i8_across, sum_i8_along},
            [DT_U8] = {DT_I32, sum_u8_across, sum_u8_along},
            [DT_I16] = {DT_I32, sum_i16_across, sum_i16_along},
            [DT_I64] = {DT_I64, sum_64_across, sum_64_along},
            [DT_U64] = {DT_U64, sum_64_across, sum_64_along},
            [DT_F32] = {DT_F32, narrow_sum_f32_across, sum_in_order_along},
        },
    .on[TALLY_MAX] =
        {
            [DT_I8] = {DT_I8, max_i8_across, max_i8_along},
            [DT_U8] = {DT_U8, max_u8_across, max_u8_along},
            [DT_I16] = {DT_I16, max_i16_across, max_i16_along},
            [DT_I64] = {DT_I64, max_i64_across, max_i64_along},
            [DT_U64] = {DT_U64, max_u64_across, max_u64_along},
            [DT_F32] = {DT_F32, max_f32_across, max_f32_along},
            [DT_F64] = {DT_F64, max_f64_across, max_f64_along},
        },
    .on[TALLY_MIN] =
        {
            [DT_I64] = {DT_I64, min_i64_across, min_i64_along},
            [DT_U64] = {DT_U64, min_u64_across, min_u64_along},
            [DT_F32] = {DT_F32, min_f32_across, min_f32_along},
            [DT_F64] = {DT_F64, min_f64_across, min_f64_along},
        },
    .on[TALLY_GREATEST] =
        {
            [DT_I8] = {DT_I8, max_i8_across, max_i8_along},
            [DT_U8] = {DT_U8, max_u8_across, max_u8_along},
            [DT_I16] = {DT_I16, max_i16_across, max_i16_along},
            [DT_I64] = {DT_I64, max_i64_across, max_i64_along},
            [DT_U64] = {DT_U64, max_u64_across, max_u64_along},
            [DT_F32] = {DT_F32, greatest_f32_across, greatest_f32_along},
            [DT_F64] = {DT_F64, greatest_f64_across, greatest_f64_along},
        },
    .divide = {[DT_F32] = divide_f32,
               [DT_F64] = divide_f64,
               [DT_I32] = divide_i32,
               [DT_I64] = divide_i64,
               [DT_U64] = divide_u64},
    .settle = {[DT_F32] = settle_f32, [DT_F64] = settle_f64},
};
