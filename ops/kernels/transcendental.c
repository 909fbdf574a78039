#include "ops/kernels/transcendental.h"

#include "ops/kernels/math32.h"
#include "ops/kernels/math64.h"

#define FUNCTION(suffix, T, Wrap, name)                                                            \
    UNARY_ROW(name##_row_##suffix, NO_ARGS, T, T, name##_##suffix(x))
EACH_FLOAT(FUNCTION, exp)
EACH_FLOAT(FUNCTION, expm1)
EACH_FLOAT(FUNCTION, log)
EACH_FLOAT(FUNCTION, erf)
EACH_FLOAT(FUNCTION, tanh)

/* Adding this rounds a double to an integer, and leaves that in the sum's low bits. */
static const double rounder = 0x1.8p52;

/* Up to here, two doubles hold enough of pi. */
static const float largest_plain_angle = 0x1p24f;

/* sin(x - turns * pi) for a difference within pi / 2, negated if `parity` is odd. */
ALWAYS_INLINE float reduced_sine(double x, double turns, uint64_t parity)
{
    double r = fma(turns, -0x1.1a62633145c07p-53, fma(turns, -0x1.921fb54442d18p1, x)), z = r * r;
    double tail = fma(z, -2.388875840555584e-08, 2.7525376081400475e-06);
    tail = fma(z, tail, -0.0001984086805202718);
    tail = fma(z, tail, 0.008333331107436077);
    tail = fma(z, tail, -0.16666666626123106);
    return (float)f64_from_bits(f64_bits(r * fma(z, tail, 1)) ^ parity << 63);
}

ALWAYS_INLINE float plain_sin(float x)
{
    double rounded = fma(x, M_1_PI, rounder);
    return reduced_sine(x, rounded - rounder, f64_bits(rounded));
}

ALWAYS_INLINE float plain_cos(float x)
{
    double rounded = fma(x, M_1_PI, 0.5) + rounder;
    return reduced_sine(x, rounded - rounder - 0.5, f64_bits(rounded));
}

/* sin(x + quarters * pi / 2) beyond largest_plain_angle, where |x| = m * 2^e for a 24-bit m and e
 * from 1 to 104. Only 128 bits of 1 / pi matter to x / pi modulo 2, which leaves 63 after the
 * point. */
static inline float far_sine(float x, uint64_t quarters)
{
    if (isinf(x))
        return NAN;
    const unsigned __int128 high =
        (unsigned __int128)0x517cc1b727220a94u << 64 | 0xfe13abe8fa9a6ee0u;
    const unsigned __int128 low =
        (unsigned __int128)0x6db14acc9e21c820u << 64 | 0xff28b1d5ef5de2b0u;
    uint32_t bits = f32_bits(fabsf(x)), m = (bits & 0x7fffffu) | 0x800000u, e = (bits >> 23) - 150;
    uint64_t turns = (uint64_t)((high << (e - 1) | low >> 1 >> (128 - e)) * m >> 64);
    turns = (x < 0 ? -turns : turns) + (quarters << 62);
    return reduced_sine((double)(int64_t)(turns << 1) * (M_PI * 0x1p-64), 0,
                        (turns + (1ull << 62)) >> 63);
}

static bool has_large_angle(const row *r)
{
    const float *in = r->in[0];
    uint32_t largest = 0;
    for (size_t i = 0, count = r->count; i < count; i++) {
        uint32_t magnitude = f32_bits(fabsf(in[i]));
        largest = magnitude > largest ? magnitude : largest;
    }
    return largest > f32_bits(largest_plain_angle);
}

#define PERIODIC(name, quarters)                                                                   \
    FUNCTION(f64, double, , name)                                                                  \
    UNARY_ROW(name##_plain, NO_ARGS, float, float, plain_##name(x))                                \
    UNARY_ROW(name##_any, NO_ARGS, float, float,                                                   \
              fabsf(x) > largest_plain_angle ? far_sine(x, quarters) : plain_##name(x))            \
    static void name##_row_f32(const row *r)                                                       \
    {                                                                                              \
        (has_large_angle(r) ? name##_any : name##_plain)(r);                                       \
    }
PERIODIC(sin, 0)
PERIODIC(cos, 1)

/* log2(a) to 1e-13, for a positive, finite FP32 number. With a = m * 2^k and m near 1, it is k plus
 * an odd polynomial in (m - 1) / (m + 1). */
ALWAYS_INLINE double wide_log2(double a)
{
    const uint64_t half_root_two = 0x3fe6a09e667f3bcdu, one = 0x3ff0000000000000u;
    uint64_t biased_k = (f64_bits(a) + (one - half_root_two)) >> 52;
    double k = f64_from_bits(biased_k | f64_bits(0x1p52)) - (0x1p52 + 1023);
    double m = f64_from_bits(f64_bits(a) - (biased_k << 52) + one), s = (m - 1) / (m + 1),
           z = s * s;
    double sum = fma(z, 0.2828962825868777, 0.319906161054004);
    sum = fma(z, sum, 0.4122092337535821);
    sum = fma(z, sum, 0.5770779426780281);
    sum = fma(z, sum, 0.9617966941112474);
    return fma(s, fma(z, sum, 2.885390081777854), k);
}

/* 2^t to 1e-12, for |t| up to 1000. */
ALWAYS_INLINE double wide_exp2(double t)
{
    double rounded = t + (rounder + 1023), r = t - (rounded - (rounder + 1023));
    double sum = fma(r, 1.3178932952745903e-06, 1.530915632673755e-05);
    sum = fma(r, sum, 0.0001540382546620951);
    sum = fma(r, sum, 0.0013333454859839615);
    sum = fma(r, sum, 0.009618128616115591);
    sum = fma(r, sum, 0.05550410935267245);
    sum = fma(r, sum, 0.24022650698110665);
    sum = fma(r, sum, 0.693147180548212);
    return fma(r, sum, 1) * f64_from_bits(f64_bits(rounded) << 52);
}

ALWAYS_INLINE float pow_f32(float x, float y)
{
    float a = fabsf(x);
    double t = y * wide_log2(a);
    float result = (float)wide_exp2(t), limit = (a > 1) == (y > 0) ? INFINITY : 0;
    bool is_extreme = (fabsf((float)t) > 200) | (a == 0) | (a == INFINITY);
    bool is_whole = rintf(y) == y, is_odd = is_whole & (rintf(y * 0.5f) != y * 0.5f);
    bool is_undefined = ((x < 0) & (a < INFINITY) & !is_whole) | (x != x) | (y != y);
    bool is_one = (x == 1) | (y == 0);
    result = is_extreme ? limit : result;
    result = a == 1 ? 1 : result;
    result = is_odd ? copysignf(result, x) : result;
    result = is_undefined ? NAN : result;
    result = y == 2 ? x * x : result; /* a square may lie exactly between two floats */
    return is_one ? 1 : result;
}

static inline uint64_t pow_u64(uint64_t x, uint64_t y)
{
    uint64_t product = 1;
    for (; y > 0; y >>= 1, x *= x)
        product *= y & 1 ? x : 1;
    return product;
}

static double pow_within(double x, double y, double limit)
{
    double result = pow_f64(x, y);
    return fabs(result) < limit ? result : -limit;
}

BINARY_ROW(pow_to_i32, NO_ARGS, double, int32_t, pow_within(x, y, 0x1p31))
BINARY_ROW(pow_to_i64, NO_ARGS, double, int64_t, pow_within(x, y, 0x1p63))
BINARY_ROW(any_power_f32, NO_ARGS, float, float, pow_f32(x, y))
UNARY_ROW(square_f32, NO_ARGS, float, float, (x * x))
BINARY_ROW(pow_row_f64, NO_ARGS, double, double, pow_f64(x, y))
BINARY_ROW(pow_row_u64, NO_ARGS, uint64_t, uint64_t, pow_u64(x, y))
BINARY_ROW(pow_row_i64, NO_ARGS, int64_t, int64_t,
           y < 0 && x != 1 && x != -1 ? 0 : pow_u64((uint64_t)x, (uint64_t)y))

/* Exported models spell a variance with Pow. */
static void pow_row_f32(const row *r)
{
    const float *exponents = r->in[1];
    unsigned has_others = r->count == 0 || exponents[0] != 2;
    for (size_t i = 0, count = has_others ? 0 : r->count; i < count; i++)
        has_others |= exponents[i] != 2;
    (has_others ? any_power_f32 : square_f32)(r);
}

const row_kernel ISA_NAME(exponential) = {{FLOAT_ROWS(exp_row)}};
const row_kernel ISA_NAME(exponential_minus_one) = {{FLOAT_ROWS(expm1_row)}};
const row_kernel ISA_NAME(logarithm) = {{FLOAT_ROWS(log_row)}};
const row_kernel ISA_NAME(error_function) = {{FLOAT_ROWS(erf_row)}};
const row_kernel ISA_NAME(sine) = {{FLOAT_ROWS(sin_row)}};
const row_kernel ISA_NAME(cosine) = {{FLOAT_ROWS(cos_row)}};
const row_kernel ISA_NAME(hyperbolic_tangent) = {{FLOAT_ROWS(tanh_row)}};
const row_kernel ISA_NAME(power) = {
    {FLOAT_ROWS(pow_row), [DT_I64] = pow_row_i64, [DT_U64] = pow_row_u64}};
const row_kernel ISA_NAME(power_to_i32) = {{[DT_F64] = pow_to_i32}, DT_I32};
const row_kernel ISA_NAME(power_to_i64) = {{[DT_F64] = pow_to_i64}, DT_I64};
