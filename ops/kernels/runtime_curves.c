/* The coefficients are those of onnxruntime's MLAS library, highest power first. */
#include "ops/kernels/runtime_curves.h"

#include <math.h>
#include <string.h>

ALWAYS_INLINE float horner(const float *coefficients, size_t count, float x)
{
    float sum = coefficients[0];
    UNROLLED
    for (size_t i = 1; i < count; i++)
        sum = fmaf(sum, x, coefficients[i]);
    return sum;
}

#define POLYNOMIAL(coefficients, x) horner(coefficients, sizeof(coefficients) / sizeof(float), x)

/* NaN passes both. */
ALWAYS_INLINE float at_least(float low, float x)
{
    return x < low ? low : x;
}

ALWAYS_INLINE float at_most(float high, float x)
{
    return x > high ? high : x;
}

/* x = exponent * ln 2 + rest, where `power` is 2^exponent, or 0 below the normal numbers. */
typedef struct {
    float rest, power;
} split_exponent;

/* `boost` is added to the exponent. */
ALWAYS_INLINE split_exponent split(float x, uint32_t boost)
{
    /* Adding this leaves the nearest whole number in the lowest bits. */
    const float rounder = 0x1.8p23f;
    const float log2_e = 1.44269504088896341f, ln2_high = 6.93145752e-1f, ln2_low = 1.42860677e-6f;
    const float biased = fmaf(x, log2_e, rounder), exponent = biased - rounder;
    split_exponent parts = {fmaf(exponent, -ln2_low, fmaf(exponent, -ln2_high, x))};
    uint32_t bits;
    memcpy(&bits, &biased, sizeof bits);
    bits = (bits + 127 + boost) << 23;
    memcpy(&parts.power, &bits, sizeof bits);
    return parts;
}

ALWAYS_INLINE float erf_of(float x)
{
    static const float near_zero[] = {-5.99104969e-4f, 4.99339588e-3f,  -2.67667342e-2f,
                                      1.12818025e-1f,  -3.76124859e-1f, 1.28379151e-1f};
    static const float log_of_rest[] = {1.72948930e-5f,  -3.83208680e-4f, 3.88393435e-3f,
                                        -2.42545605e-2f, 1.06777847e-1f,  6.34846687e-1f,
                                        1.28717512e-1f};
    static const float exponential[] = {
        1.38319808e-3f, 8.37550033e-3f, 4.16689515e-2f, 1.66664466e-1f, 4.99999851e-1f, 1, 1};
    const float reaches_one = 3.925f, changes_formula = 0.921875f;
    const float size = at_most(reaches_one, fabsf(x));
    const float small = fmaf(POLYNOMIAL(near_zero, size * size), size, size);
    const split_exponent rest = split(-fmaf(POLYNOMIAL(log_of_rest, size), size, size), 0);
    const float large = 1 - POLYNOMIAL(exponential, rest.rest) * rest.power;
    return copysignf(size > changes_formula ? large : small, x);
}

ALWAYS_INLINE float sigmoid_of(float x)
{
    static const float odd[] = {4.37031012579801e-11f, 1.15627324459942e-07f, 6.08574864600143e-05f,
                                8.51377133304701e-03f, 2.48287947061529e-01f};
    static const float even[] = {6.10247389755681e-13f, 5.76102136993427e-09f,
                                 6.29106785017040e-06f, 1.70198817374094e-03f,
                                 1.16817656904453e-01f, 9.93151921023180e-01f};
    const float reach = 18;
    x = at_most(reach, at_least(-reach, x));
    return at_most(1, at_least(0, POLYNOMIAL(odd, x * x) * x / POLYNOMIAL(even, x * x) + 0.5f));
}

ALWAYS_INLINE float tanh_of(float x)
{
    static const float odd[] = {-2.76076847742355e-16f, 2.00018790482477e-13f,
                                -8.60467152213735e-11f, 5.12229709037114e-08f,
                                1.48572235717979e-05f,  6.37261928875436e-04f,
                                4.89352455891786e-03f};
    static const float even[] = {1.19825839466702e-06f, 1.18534705686654e-04f,
                                 2.26843463243900e-03f, 4.89352518554385e-03f};
    const float reach = 9;
    x = at_most(reach, at_least(-reach, x));
    return POLYNOMIAL(odd, x * x) * x / POLYNOMIAL(even, x * x);
}

ALWAYS_INLINE float term_of(float x, float lowest, uint32_t boost)
{
    static const float exponential[] = {
        0x1.694p-10f, 0x1.125edcp-7f, 0x1.555b5ap-5f, 0x1.55545p-3f, 0x1.fffff6p-2f, 1, 1};
    const split_exponent parts = split(at_least(lowest, x), boost);
    return POLYNOMIAL(exponential, parts.rest) * parts.power;
}

UNARY_ROW(erf_row, NO_ARGS, float, float, erf_of(x))
UNARY_ROW(gelu_row, NO_ARGS, float, float, 0.5f * x * (erf_of(x * (float)M_SQRT1_2) + 1))
UNARY_ROW(sigmoid_row, NO_ARGS, float, float, sigmoid_of(x))
UNARY_ROW(tanh_row, NO_ARGS, float, float, tanh_of(x))
UNARY_ROW(term_row, real_args, float, float, term_of(x - (float)args.alpha, -88.3762626647949f, 0))
/* Computed 2^32 times too large, so that only the last step can underflow. */
UNARY_ROW(gradual_term_row, real_args, float, float,
          term_of(x - (float)args.alpha, -103.9720840454f, 32) * 0x1p-32f)
UNARY_ROW(hard_sigmoid_row, real_args, float, float,
          at_least(0, at_most(1, fmaf((float)args.alpha, x, (float)args.beta))))

const row_kernel ISA_NAME(polynomial_erf) = {{[DT_F32] = erf_row}};
const row_kernel ISA_NAME(polynomial_gelu) = {{[DT_F32] = gelu_row}};
const row_kernel ISA_NAME(rational_sigmoid) = {{[DT_F32] = sigmoid_row}};
const row_kernel ISA_NAME(rational_tanh) = {{[DT_F32] = tanh_row}};
const row_kernel ISA_NAME(gradual_softmax_term) = {{[DT_F32] = gradual_term_row}};
const row_kernel ISA_NAME(softmax_term) = {{[DT_F32] = term_row}};
const row_kernel ISA_NAME(fused_hard_sigmoid) = {{[DT_F32] = hard_sigmoid_row}};
