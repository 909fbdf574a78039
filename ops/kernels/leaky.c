#include "ops/kernels/leaky.h"

#include <math.h>

#define LARGER(a, b) ((a) < (b) ? (b) : (a))

#define LEAKY_FLOATS(suffix, T, Wrap, unused)                                                      \
    UNARY_ROW(below_##suffix, real_args, T, T, x < 0 ? x * (T)args.alpha : x)                      \
    UNARY_ROW(from_##suffix, real_args, T, T, x > 0 ? x : x * (T)args.alpha)                       \
    UNARY_ROW(maximum_##suffix, real_args, T, T, LARGER(x, (T)args.alpha *x))                      \
    BINARY_ROW(prelu_##suffix, NO_ARGS, T, T, x < 0 ? x * y : x)                                   \
    BINARY_ROW(prelu_maximum_##suffix, NO_ARGS, T, T, LARGER(x, (x) * (y)))
EACH_FLOAT(LEAKY_FLOATS, )

static inline double saturated(double x, double highest)
{
    return x > highest ? highest : x < -highest - 1 ? -highest - 1 : x;
}

/* x * slope for x < 0, as the header describes it, in a type whose largest value is `highest`. */
static inline int64_t exact_product(int64_t x, double slope, uint64_t highest)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(fabs(slope), &exponent) * 0x1p24);
    unsigned __int128 magnitude = (unsigned __int128)-(uint64_t)x * mantissa; /* below 2^88 */
    int right = 24 - exponent;
    if (right > 100)
        magnitude = 0;
    else if (right > 0)
        magnitude = (magnitude + ((unsigned __int128)1 << (right - 1))) >> right;
    else
        magnitude = -right >= 64 || magnitude >> 64 ? UINT64_MAX : magnitude << -right;
    uint64_t limit = slope < 0 ? highest : highest + 1;
    uint64_t capped = magnitude > limit ? limit : (uint64_t)magnitude;
    return (int64_t)(slope < 0 ? capped : -capped);
}

UNARY_ROW(below_i8, real_args, int8_t, int8_t,
          x < 0 ? saturated(roundf((float)x * (float)args.alpha), INT8_MAX) : x)
/* 16 bits times 24 are exact in a double. */
UNARY_ROW(below_i16, real_args, int16_t, int16_t,
          x < 0 ? saturated(round((double)x * args.alpha), INT16_MAX) : x)
UNARY_ROW(below_i32, real_args, int32_t, int32_t,
          x < 0 ? exact_product(x, args.alpha, INT32_MAX) : x)
UNARY_ROW(below_i64, real_args, int64_t, int64_t,
          x < 0 ? exact_product(x, args.alpha, INT64_MAX) : x)

#define NEVER_NEGATIVE(suffix, T, Wrap, unused) UNARY_ROW(below_##suffix, NO_ARGS, T, T, x)
EACH_UNSIGNED(NEVER_NEGATIVE, )

const row_kernel ISA_NAME(leaky_below_zero) = {{FLOAT_ROWS(below), INTEGER_ROWS(below)}};
const row_kernel ISA_NAME(leaky_from_zero) = {{FLOAT_ROWS(from)}};
const row_kernel ISA_NAME(prelu) = {{FLOAT_ROWS(prelu)}};
const row_kernel ISA_NAME(leaky_by_maximum) = {{FLOAT_ROWS(maximum)}};
const row_kernel ISA_NAME(prelu_by_maximum) = {{FLOAT_ROWS(prelu_maximum)}};
