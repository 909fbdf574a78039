/* FP32 functions that a loop can inline and vectorize. Each polynomial is a minimax fit on the
 * range stated beside it. docs/accuracy.md has the measured errors. */
#pragma once

#include <stddef.h>

#include "ops/core/half.h"
#include "ops/kernels/per_isa.h"

/* The polynomial in x with these coefficients, the constant first. */
#define POLYNOMIAL(x, ...)                                                                         \
    horner_f32(x, (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

ALWAYS_INLINE float horner_f32(float x, const float *coefficients, size_t count)
{
    float sum = coefficients[count - 1];
#ifdef __clang__
#pragma clang loop unroll(full)
#else
#pragma GCC unroll 12
#endif
    for (size_t i = count - 1; i > 0; i--)
        sum = fmaf(sum, x, coefficients[i - 1]);
    return sum;
}

/* Adding this rounds a float to an integer n, and leaves n + 127 in the sum's low bits. */
#define EXPONENT_ROUNDER (0x1.8p23f + 127)

/* x = n ln 2 + rest, where |rest| <= ln(2) / 2. */
typedef struct {
    float rest;
    uint32_t biased; /* n + 127, below bits that a shift into the exponent field drops */
} exp_split;

ALWAYS_INLINE exp_split split_for_exp(float x)
{
    float rounded = fmaf(x, 1.442695f, EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    return (exp_split){fmaf(n, 1.9046542e-9f, fmaf(n, -0.6931472f, x)), f32_bits(rounded)};
}

/* e^r for |r| <= ln(2) / 2. */
ALWAYS_INLINE float exp_near_zero(float r)
{
    return POLYNOMIAL(r, 1, 1, 0.49999994f, 0.16666521f, 0.041668266f, 0.008368676f, 0.0013820743f);
}

/* 2^n for n from -126 to 127. */
ALWAYS_INLINE float power_of_two(uint32_t biased)
{
    return f32_from_bits(biased << 23);
}

/* value * 2^n for n from -190 to 63, rounded once even if the result is subnormal. */
ALWAYS_INLINE float scaled_down(float value, uint32_t biased)
{
    return value * power_of_two(biased + 64) * 0x1p-64f;
}

/* e^x for x <= 0 or NaN, as softmax needs it: exp_f32's bits in fewer steps. */
ALWAYS_INLINE float exp_nonpositive_f32(float x)
{
    exp_split s = split_for_exp(x);
    float y = scaled_down(exp_near_zero(s.rest), s.biased);
    return x < -104 ? 0 : y;
}

ALWAYS_INLINE float exp_f32(float x)
{
    exp_split s = split_for_exp(x);
    /* 2^n in two factors, since n runs from -150 to 128. */
    uint32_t sum = s.biased + 127, half = sum >> 1;
    float y = exp_near_zero(s.rest) * power_of_two(half) * power_of_two(sum - half);
    y = x < -104 ? 0 : y;
    return x > 89 ? INFINITY : y;
}

/* e^r - 1 for |r| <= ln(2) / 2. */
ALWAYS_INLINE float expm1_near_zero(float r)
{
    return fmaf(r * r,
                POLYNOMIAL(r, 0.49999997f, 0.16666546f, 0.041667435f, 0.008366259f, 0.0013870646f),
                r);
}

/* e^x - 1 for x below 88; -0 gives +0. */
ALWAYS_INLINE float expm1_bounded_f32(float x)
{
    exp_split s = split_for_exp(x);
    float scale = power_of_two(s.biased), y = fmaf(scale, expm1_near_zero(s.rest), scale - 1);
    return x < -20 ? -1 : y;
}

ALWAYS_INLINE float expm1_f32(float x)
{
    float small = expm1_bounded_f32(x), large = exp_f32(x);
    return copysignf(x > 20 ? large : small, x);
}

ALWAYS_INLINE float log_f32(float x)
{
    /* x = (1 + f) * 2^k, where |f| <= 1/3. */
    const uint32_t two_thirds = 0x3f2aaaabu;
    float raised = x * 0x1p23f;
    uint32_t bits = x < 0x1p-126f ? f32_bits(raised) - (23u << 23) : f32_bits(x);
    uint32_t exponent = (bits - two_thirds) & 0xff800000u;
    float f = f32_from_bits(bits - exponent) - 1;
    float k = (float)((int32_t)(((bits - two_thirds + (160u << 23)) >> 23)) - 160);
    float tail = POLYNOMIAL(f, -0.5f, 0.33333215f, -0.249998f, 0.20010446f, -0.16680376f,
                            0.14005306f, -0.12185714f, 0.13986897f, -0.12885657f);
    float y = fmaf(k, 0.6931472f, fmaf(f * f, tail, f));
    float edge = x == 0 ? -INFINITY : NAN;
    y = x == INFINITY ? x : y;
    return x > 0 ? y : edge;
}

/* ln(1 + t) for t from 0 to 1. */
ALWAYS_INLINE float log1p_unit_f32(float t)
{
    return fmaf(t * t,
                POLYNOMIAL(t, -0.4999993f, 0.33330476f, -0.24958247f, 0.19693746f, -0.1535085f,
                           0.10673169f, -0.057594087f, 0.020168265f, -0.003310628f),
                t);
}

ALWAYS_INLINE float tanh_f32(float x)
{
    float a = fabsf(x), z = a * a;
    float small = fmaf(a * z,
                       POLYNOMIAL(z, -0.33333212f, 0.1333036f, -0.05372149f, 0.020904148f,
                                  -0.006860093f, 0.0013039792f),
                       a); /* to 0.9 */
    exp_split s = split_for_exp(a + a);
    float large = 1 - 2 / fmaf(exp_near_zero(s.rest), power_of_two(s.biased), 1);
    large = a > 10 ? 1 : large;
    return copysignf(a < 0.9f ? small : large, x);
}

ALWAYS_INLINE float erf_f32(float x)
{
    float a = fabsf(x);
    float small = fmaf(a,
                       POLYNOMIAL(a * a, 0.12837917f, -0.37612626f, 0.11283579f, -0.026853347f,
                                  0.005187162f, -0.0007997853f, 7.806903e-05f),
                       a); /* to 1 */
    /* log2(1 - erf a) from 1 to 4, and then 2 to that power. */
    float power = POLYNOMIAL(a - 1, -2.6684167f, -3.8072214f, -1.2164017f, -0.059698768f,
                             0.0139460135f, -0.0023766863f, 0.0001954663f);
    float rounded = power + EXPONENT_ROUNDER, rest = power - (rounded - EXPONENT_ROUNDER);
    float mantissa =
        POLYNOMIAL(rest, 1, 0.693147f, 0.24022247f, 0.055507112f, 0.009671294f, 0.0013269406f);
    float large = fmaf(-mantissa, power_of_two(f32_bits(rounded)), 1);
    large = a > 4 ? 1 : large;
    return copysignf(a < 1 ? small : large, x);
}

/* 1 / (1 + e^-x). */
ALWAYS_INLINE float sigmoid_f32(float x)
{
    float e = exp_nonpositive_f32(-fabsf(x));
    return (x < 0 ? e : 1) / (1 + e);
}
