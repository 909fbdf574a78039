#include "ops/quant/gemmlowp.h"

#include <stdlib.h>

#include "ops/quant/rescale.h"

enum { Q2_ONE = 1 << 29, Q3_ONE = 1 << 28 };

static int32_t halved(int32_t x, int times)
{
    return (int32_t)shift_right(x, times, ROUND_HALF_AWAY);
}

/* For x in [-1/4, 0): four Taylor terms around -1/8. */
static int32_t exp_of_last_quarter(int32_t x)
{
    const int32_t exp_of_centre = 1895147668, third = 715827883;
    int32_t d = x + (1 << 28), d2 = high_product(d, d), d3 = high_product(d2, d);
    int32_t higher = halved(high_product(halved(high_product(d2, d2), 2) + d3, third) + d2, 1);
    return exp_of_centre + high_product(exp_of_centre, d + higher);
}

int32_t fixed_exp_negative(int32_t x, int integer_bits)
{
    /* e^-(1/4), e^-(1/2), e^-1 ... e^-16 */
    static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                      39332535,   720401,     242};
    if (x == 0)
        return INT32_MAX;
    const int32_t quarter = 1 << (29 - integer_bits), rest = (x & (quarter - 1)) - quarter;
    int32_t result = exp_of_last_quarter(shift_left_saturating(rest, integer_bits));
    int64_t quarters = ((int64_t)rest - x) / quarter;
    for (size_t bit = 0; bit < COUNT_OF(factors); bit++)
        result = quarters >> bit & 1 ? high_product(result, factors[bit]) : result;
    return result;
}

/* 2 / (1 + x) in Q2: three Newton steps from the line 48/17 - 32/17 d. */
static int32_t two_over_one_plus(int32_t x)
{
    int32_t d = (int32_t)(((int64_t)x + INT32_MAX + 1) / 2);
    int32_t y = 1515870810 + high_product(d, -1010580540);
    for (int step = 0; step < 3; step++)
        y += shift_left_saturating(high_product(y, Q2_ONE - high_product(d, y)), 2);
    return y;
}

int32_t fixed_one_over_one_plus(int32_t x)
{
    return shift_left_saturating(two_over_one_plus(x), 1);
}

int32_t fixed_reciprocal(int32_t x, int integer_bits, int *shift)
{
    int zeros = __builtin_clz((uint32_t)x);
    *shift = integer_bits - zeros;
    return fixed_one_over_one_plus((int32_t)((uint32_t)x << zeros & INT32_MAX));
}

int32_t fixed_inverse_sqrt(int32_t x, int *shift)
{
    const int32_t root_of_half = 1518500250;
    *shift = 0;
    if (x == 1)
        return INT32_MAX;
    int bit_pairs = (__builtin_clz((uint32_t)x) - 1) / 2 - 1, right = 11 - bit_pairs;
    int32_t half_x = halved(x << 2 * bit_pairs >> 1, 1), y = Q3_ONE;
    for (int step = 0; step < 5; step++) {
        int32_t cube = shift_left_saturating(high_product(high_product(y, y), y), 6);
        y = shift_left_saturating(high_product(Q3_ONE / 2 * 3, y) - high_product(half_x, cube), 3);
    }
    *shift = right > 0 ? right : 0;
    return shift_left_saturating(high_product(y, root_of_half), *shift - right);
}

int32_t fixed_logistic(int32_t x)
{
    int32_t upper = fixed_one_over_one_plus(fixed_exp_negative(-abs(x), 4));
    return x == 0 ? 1 << 30 : x > 0 ? upper : INT32_MAX - upper;
}

int32_t fixed_tanh(int32_t x)
{
    /* Read as Q5, the same bits stand for 2x. */
    int32_t ratio = two_over_one_plus(fixed_exp_negative(-abs(x), 5));
    int32_t magnitude = shift_left_saturating(ratio - Q2_ONE, 2);
    return x == 0 ? 0 : x > 0 ? magnitude : -magnitude;
}
