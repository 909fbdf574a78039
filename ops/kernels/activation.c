#include "ops/kernels/activation.h"

#include "ops/kernels/math32.h"
#include "ops/kernels/math64.h"

/* x * sigmoid(v + v_low), where v has x's sign and v_low is small. The power of two comes last, so
 * that a gate too small for FP32 loses no bits. */
ALWAYS_INLINE float gated(float x, float v, float v_low)
{
    exp_split s = split_for_exp(-fabsf(v));
    float mantissa = exp_near_zero(s.rest - (x < 0 ? -v_low : v_low));
    float scale = power_of_two(s.biased + 64);
    float quotient = x / fmaf(mantissa * scale, 0x1p-64f, 1);
    float y = x < 0 ? quotient * mantissa * scale * 0x1p-64f : quotient;
    return fabsf(v) > 120 ? x * (x < 0 ? 0.0f : 1.0f) : y;
}

ALWAYS_INLINE float swish_f32(float x)
{
    return gated(x, x, 0);
}

/* (1 + tanh u) / 2 is sigmoid(2u). The tail magnifies any error in 2u = x * (linear + cubic * x^2),
 * so each term carries its rounding error along. `linear` is short, to keep linear - w exact. */
ALWAYS_INLINE float gelu_tanh_f32(float x)
{
    const float linear = 817.0f / 512, linear_low = 6.5996606e-5f;
    const float cubic = 0.071354814f, cubic_low = 2.3988324e-9f;
    float z = x * x, w = fmaf(cubic, z, linear), v = x * w;
    float w_low =
        fmaf(cubic, z, linear - w) + fmaf(cubic, fmaf(x, x, -z), fmaf(cubic_low, z, linear_low));
    return gated(x, v, fmaf(x, w_low, fmaf(x, w, -v)));
}

/* The normal distribution's tail beyond a is e^(-a^2 / 2) times a rational function, fitted up to
 * 14.6. In FP32 its roundings would double the error. */
ALWAYS_INLINE float gelu_f32(float x)
{
    float a = fabsf(x), half = -0.5f * a, power = half * a;
    double w = a;
    double above =
        fma(fma(fma(fma(0.004091328f, w, 0.040486153f), w, 0.18283015f), w, 0.437797f), w, 0.5);
    double below = fma(fma(fma(0.010255319f, w, 0.10149021f), w, 0.46839198f), w, 1.2008995f);
    float weight = (float)(w * above / fma(fma(below, w, 1.6734788f), w, 1));
    exp_split s = split_for_exp(power);
    float tail = fmaf(weight, expm1_near_zero(s.rest + fmaf(half, a, -power)), weight) *
                 power_of_two(s.biased + 64);
    float base = x < 0 ? -0.0f : x;
    return a > 14.6f ? x * (x < 0 ? 0.0f : 1.0f) : fmaf(tail, -0x1p-64f, base);
}

ALWAYS_INLINE float softplus_f32(float x)
{
    return (x > 0 ? x : 0) + log1p_unit_f32(exp_nonpositive_f32(-fabsf(x)));
}

/* tanh(ln(1 + e)) is n / (n + 2) for n = e * (e + 2). */
ALWAYS_INLINE float mish_f32(float x)
{
    exp_split s = split_for_exp(x);
    float raised = exp_near_zero(s.rest) * power_of_two(s.biased + 64), e = raised * 0x1p-64f;
    float raised_n = fmaf(raised, e, raised + raised);
    float y = x * (raised_n / fmaf(raised_n, 0x1p-64f, 2)) * 0x1p-64f;
    y = x < -120 ? x * 0 : y;
    return x > 12 ? x : y;
}

static inline double swish_f64(double x)
{
    return x * sigmoid_f64(x);
}

static inline double gelu_tanh_f64(double x)
{
    return x * sigmoid_f64(1.5957691216057308 * x * fma(0.044715 * x, x, 1));
}

static inline double gelu_f64(double x)
{
    return 0.5 * x * erfc_f64(-x * M_SQRT1_2);
}

static inline double softplus_f64(double x)
{
    return (x > 0 ? x : 0) + log1p_f64(exp_f64(-fabs(x)));
}

static inline double mish_f64(double x)
{
    return x * tanh_f64(softplus_f64(x));
}

#define expm1_bounded_f64 expm1_f64

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define ACTIVATIONS(suffix, T, Wrap, unused)                                                       \
    static inline T up_to_##suffix(T x, T high)                                                    \
    {                                                                                              \
        T raised = x < OPAQUE(0) ? OPAQUE(0) : x;                                                  \
        return raised > OPAQUE(high) ? OPAQUE(high) : raised;                                      \
    }                                                                                              \
    UNARY_ROW(sigmoid_row_##suffix, NO_ARGS, T, T, sigmoid_##suffix(x))                            \
    UNARY_ROW(swish_row_##suffix, NO_ARGS, T, T, swish_##suffix(x))                                \
    UNARY_ROW(softplus_row_##suffix, NO_ARGS, T, T, softplus_##suffix(x))                          \
    UNARY_ROW(mish_row_##suffix, NO_ARGS, T, T, mish_##suffix(x))                                  \
    UNARY_ROW(gelu_row_##suffix, NO_ARGS, T, T, gelu_##suffix(x))                                  \
    UNARY_ROW(gelu_tanh_row_##suffix, NO_ARGS, T, T, gelu_tanh_##suffix(x))                        \
    UNARY_ROW(elu_row_##suffix, real_args, T, T,                                                   \
              x < 0 ? (T)args.alpha * expm1_bounded_##suffix(x) : x)                               \
    UNARY_ROW(selu_row_##suffix, real_args, T, T,                                                  \
              (T)args.gamma *(x > 0 ? x : (T)args.alpha * expm1_bounded_##suffix(x)))              \
    UNARY_ROW(celu_row_##suffix, real_args, T, T,                                                  \
              x > 0 ? x : (T)args.alpha * expm1_##suffix(x / (T)args.alpha))                       \
    UNARY_ROW(softsign_row_##suffix, NO_ARGS, T, T,                                                \
              x / (1 + _Generic(x, float                                                           \
                                : fabsf, double                                                    \
                                : fabs)(x)))                                                       \
    UNARY_ROW(thresholded_row_##suffix, real_args, T, T, x > (T)args.alpha ? x : 0)                \
    UNARY_ROW(hard_sigmoid_row_##suffix, real_args, T, T,                                          \
              up_to_##suffix(x *(T)args.alpha + (T)args.beta, 1))                                  \
    UNARY_ROW(hard_swish_row_##suffix, real_args, T, T,                                            \
              up_to_##suffix(x *(T)args.alpha + (T)args.beta, 1) * x)                              \
    UNARY_ROW(hard_sigmoid_relu6_row_##suffix, NO_ARGS, T, T, up_to_##suffix(x + 3, 6) / 6)        \
    UNARY_ROW(hard_swish_relu6_row_##suffix, NO_ARGS, T, T, up_to_##suffix(x + 3, 6) * x / 6)
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_FLOAT(ACTIVATIONS, )

const row_kernel ISA_NAME(sigmoid) = {{FLOAT_ROWS(sigmoid_row)}};
const row_kernel ISA_NAME(swish) = {{FLOAT_ROWS(swish_row)}};
const row_kernel ISA_NAME(softplus) = {{FLOAT_ROWS(softplus_row)}};
const row_kernel ISA_NAME(mish) = {{FLOAT_ROWS(mish_row)}};
const row_kernel ISA_NAME(gelu) = {{FLOAT_ROWS(gelu_row)}};
const row_kernel ISA_NAME(gelu_tanh) = {{FLOAT_ROWS(gelu_tanh_row)}};
const row_kernel ISA_NAME(elu) = {{FLOAT_ROWS(elu_row)}};
const row_kernel ISA_NAME(selu) = {{FLOAT_ROWS(selu_row)}};
const row_kernel ISA_NAME(celu) = {{FLOAT_ROWS(celu_row)}};
const row_kernel ISA_NAME(softsign) = {{FLOAT_ROWS(softsign_row)}};
const row_kernel ISA_NAME(thresholded) = {{FLOAT_ROWS(thresholded_row)}};
const row_kernel ISA_NAME(hard_sigmoid) = {{FLOAT_ROWS(hard_sigmoid_row)}};
const row_kernel ISA_NAME(hard_swish) = {{FLOAT_ROWS(hard_swish_row)}};
const row_kernel ISA_NAME(hard_sigmoid_relu6) = {{FLOAT_ROWS(hard_sigmoid_relu6_row)}};
const row_kernel ISA_NAME(hard_swish_relu6) = {{FLOAT_ROWS(hard_swish_relu6_row)}};
