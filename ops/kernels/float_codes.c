#include "ops/kernels/float_codes.h"

ALWAYS_INLINE float sum_of(code_sum_args a, int32_t x, int32_t y)
{
    return fmaf((float)x, a.ratios[0], fmaf((float)y, a.ratios[1], a.offset));
}

ALWAYS_INLINE float product_of(code_product_args a, int32_t x, int32_t y)
{
    return (float)((x - a.zero_points[0]) * (y - a.zero_points[1])) * a.ratio + a.offset;
}

ALWAYS_INLINE int32_t nearest_i8(float value)
{
    return nearest_code(value, OPAQUE(INT8_MIN), OPAQUE(INT8_MAX));
}

ALWAYS_INLINE int32_t nearest_u8(float value)
{
    return nearest_code(value, OPAQUE(0), OPAQUE(UINT8_MAX));
}

BINARY_ROW(sum_i8, code_sum_args, int8_t, int8_t, nearest_i8(sum_of(args, x, y)))
BINARY_ROW(sum_u8, code_sum_args, uint8_t, uint8_t, nearest_u8(sum_of(args, x, y)))
BINARY_ROW(product_i8, code_product_args, int8_t, int8_t, nearest_i8(product_of(args, x, y)))
BINARY_ROW(product_u8, code_product_args, uint8_t, uint8_t, nearest_u8(product_of(args, x, y)))
UNARY_ROW(quotient_i8, code_quotient_args, float, int8_t, nearest_i8(x / args.scale + args.offset))
UNARY_ROW(quotient_u8, code_quotient_args, float, uint8_t, nearest_u8(x / args.scale + args.offset))

ALWAYS_INLINE void scale_sums(const row *r, bool fuses)
{
    const uint32_t *sums = r->in[0], *excess = r->in[1];
    const float *scales = r->in[2], *biases = r->in[3];
    float *out = r->out;
    const size_t count = r->count;
    INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        const float sum = (float)(int32_t)(sums[i] - excess[i]);
        out[i] = settled_f32(fuses ? fmaf(sum, scales[i], biases[i]) : sum * scales[i] + biases[i]);
    }
}

static void scaled_sum(const row *r)
{
    scale_sums(r, false);
}

static void fused_scaled_sum(const row *r)
{
    scale_sums(r, true);
}

const float_code_kernels ISA_NAME(float_codes) = {
    .sum = {[DT_I8] = sum_i8, [DT_U8] = sum_u8},
    .product = {[DT_I8] = product_i8, [DT_U8] = product_u8},
    .quotient = {[DT_I8] = quotient_i8, [DT_U8] = quotient_u8},
    .scaled_sum = scaled_sum,
    .fused_scaled_sum = fused_scaled_sum,
};
