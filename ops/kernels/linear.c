#include "ops/kernels/linear.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define LINEAR_ROW(name, In, Scale, Zero, Out, formula)                                            \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        const In *in = r->in[0];                                                                   \
        const Scale *scales = r->in[1];                                                            \
        const Zero *zero_points = r->in[2];                                                        \
        Out *out = r->out;                                                                         \
        const size_t count = r->count;                                                             \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            const In x = in[i];                                                                    \
            const Scale scale = scales[i];                                                         \
            const Zero zero_point = zero_points[i];                                                \
            const Out result = (Out)(formula);                                                     \
            out[i] = SETTLED(result);                                                              \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static inline int32_t saturated(float code, float lowest, float highest)
{
    float raised = code > OPAQUE(lowest) ? code : OPAQUE(lowest);
    return (int32_t)(raised < OPAQUE(highest) ? raised : OPAQUE(highest));
}

#define QUANTIZE(suffix, T, lowest, highest)                                                       \
    LINEAR_ROW(quantize_##suffix, float, float, float, T,                                          \
               saturated(rintf(x / scale) + zero_point, lowest, highest))
QUANTIZE(i8, int8_t, INT8_MIN, INT8_MAX)
QUANTIZE(u8, uint8_t, 0, UINT8_MAX)
QUANTIZE(i16, int16_t, INT16_MIN, INT16_MAX)
QUANTIZE(u16, uint16_t, 0, UINT16_MAX)

LINEAR_ROW(quantize_with_precision, double, double, double, int32_t,
           linear_code(r->args, linear_quotient(r->args, x, scale), zero_point))

static void quantize_to_narrow_integer(const row *r)
{
    const dtype codes = ((const linear_args *)r->args)->codes;
    const float lowest = (float)dtype_min(codes), highest = (float)dtype_max(codes);
    const float *x = r->in[0], *scales = r->in[1], *zero_points = r->in[2];
    int8_t *out = r->out;
    const size_t count = r->count;
    INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        out[i] = (int8_t)saturated(rintf(x[i] / scales[i]) + zero_points[i], lowest, highest);
    }
}

static void quantize_to_narrow_float(const row *r)
{
    const double *x = r->in[0], *scales = r->in[1], *zero_points = r->in[2];
    for (size_t i = 0; i < r->count; i++) {
        double quotient = linear_quotient(r->args, x[i], scales[i]);
        /* The sign of a new NaN depends on the processor, and would reach the code. */
        quotient = isnan(quotient) ? copysign(NAN, x[i]) : quotient;
        ((uint8_t *)r->out)[i] = linear_float_code(r->args, quotient, zero_points[i]);
    }
}

#define DEQUANTIZE(suffix, T)                                                                      \
    LINEAR_ROW(dequantize_##suffix, T, float, uint32_t, float,                                     \
               (float)(int32_t)((uint32_t)x - zero_point) * scale)
DEQUANTIZE(i8, int8_t)
DEQUANTIZE(u8, uint8_t)
DEQUANTIZE(i16, int16_t)
DEQUANTIZE(u16, uint16_t)
DEQUANTIZE(i32, int32_t)
LINEAR_ROW(dequantize_f32, float, float, float, float, (x - zero_point) * scale)

/* As signed integers the bits order the positive floats, and as unsigned ones the negative. */
static void widen_range(size_t count, const float *values, float range[2])
{
    uint32_t lowest = f32_bits(-fabsf(range[0]));
    int32_t highest = (int32_t)f32_bits(range[1]);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = f32_bits(values[i]) & (isnan(values[i]) ? 0 : UINT32_MAX);
        lowest = bits > lowest ? bits : lowest;
        highest = (int32_t)bits > highest ? (int32_t)bits : highest;
    }
    range[0] = f32_from_bits(lowest);
    range[1] = f32_from_bits((uint32_t)highest);
}

#define CODE_ROWS(name)                                                                            \
    [DT_I8] = name##_i8, [DT_U8] = name##_u8, [DT_I16] = name##_i16, [DT_U16] = name##_u16

const linear_kernels ISA_NAME(linear) = {
    .quantize = {CODE_ROWS(quantize)},
    .quantize_with_precision = quantize_with_precision,
    .quantize_to_narrow_integer = quantize_to_narrow_integer,
    .quantize_to_narrow_float = quantize_to_narrow_float,
    .dequantize = {CODE_ROWS(dequantize), [DT_I32] = dequantize_i32, [DT_F32] = dequantize_f32},
    .widen_range = widen_range,
};
