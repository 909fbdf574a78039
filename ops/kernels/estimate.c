#include "ops/kernels/estimate.h"

#include <math.h>

#include "ops/kernels/simd/estimate.h"

static inline float operand(const void *data, dtype type, size_t i)
{
    return type == DT_F32  ? ((const float *)data)[i]
           : type == DT_I8 ? (float)((const int8_t *)data)[i]
           : type == DT_U8 ? (float)((const uint8_t *)data)[i]
                           : (float)((const int16_t *)data)[i];
}

static inline int32_t estimate(const estimate_args *a, estimate_form form, float x, float y)
{
    float product = (x - a->centres[0]) * (y - a->centres[1]);
    float v = form == FORM_SUM ? x * a->factors[0] + (y * a->factors[1] + a->offset)
              : form == FORM_PRODUCT
                  ? product * a->factors[0] + (a->offset + copysignf(a->outward, product))
                  : x * a->factors[0] + a->offset;
    v = v < a->low ? a->low : v;
    v = v > a->high ? a->high : v;
    return (int32_t)(v == v ? v : 0);
}

ALWAYS_INLINE void estimate_row(const row *r, estimate_form form, dtype type)
{
    const estimate_args a = *(const estimate_args *)r->args;
    for (size_t start = simd_estimate(r, &a, form, type); start < r->count; start += GROUP) {
        const size_t count = smaller(r->count - start, GROUP);
        int32_t fixed[GROUP];
        for (size_t i = 0; i < count; i++)
            fixed[i] = form == FORM_QUANTIZE
                           ? estimate(&a, form, operand(r->in[0], DT_F32, start + i), 0)
                           : estimate(&a, form, operand(r->in[0], type, start + i),
                                      operand(r->in[1], type, start + i));
        uint64_t doubts = 0;
        for (size_t i = 0; i < count; i++)
            doubts |= (uint64_t)((fixed[i] & (ESTIMATE_ONE - 1)) < a.window) << i;
        settle(r, start, doubts, fixed);
        for (size_t i = 0; i < count; i++) {
            if (type == DT_I16)
                ((int16_t *)r->out)[start + i] = (int16_t)(fixed[i] >> 16);
            else
                ((uint8_t *)r->out)[start + i] = (uint8_t)(fixed[i] >> 16);
        }
    }
}

#define ESTIMATE_ROW(name, form, type)                                                             \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        estimate_row(r, form, type);                                                               \
    }

ALWAYS_INLINE void dequantize_row(const row *r, dtype type, bool is_centred)
{
    const dequantize_args a = *(const dequantize_args *)r->args;
    /* Codes and zero points are exact in FP32, as is their difference, and adding -0 is no step. */
    const float centre = is_centred ? (float)a.zero_point : 0,
                offset = is_centred ? -0.0f : a.offset;
    const void *in = r->in[0];
    float *out = r->out;
    for (size_t count = r->count, i = simd_dequantize(r, type, centre, a.scale, offset); i < count;
         i++)
        out[i] = (operand(in, type, i) - centre) * a.scale + offset;
}

#define DEQUANTIZE_ROW(name, type, is_centred)                                                     \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        dequantize_row(r, type, is_centred);                                                       \
    }

#define ROWS_FOR(suffix, type)                                                                     \
    ESTIMATE_ROW(sum_##suffix, FORM_SUM, type)                                                     \
    ESTIMATE_ROW(product_##suffix, FORM_PRODUCT, type)                                             \
    ESTIMATE_ROW(quantize_##suffix, FORM_QUANTIZE, type)                                           \
    DEQUANTIZE_ROW(centred_##suffix, type, true)                                                   \
    DEQUANTIZE_ROW(offset_##suffix, type, false)

ROWS_FOR(i8, DT_I8)
ROWS_FOR(u8, DT_U8)
ROWS_FOR(i16, DT_I16)

#define CODE_ROWS(name) [DT_I8] = name##_i8, [DT_U8] = name##_u8, [DT_I16] = name##_i16

const row_kernel ISA_NAME(estimate_sum) = {{CODE_ROWS(sum)}};
const row_kernel ISA_NAME(estimate_product) = {{CODE_ROWS(product)}};
const row_kernel ISA_NAME(estimate_quantize) = {{CODE_ROWS(quantize)}};
const row_kernel ISA_NAME(dequantize_centred) = {{CODE_ROWS(centred)}, DT_F32};
const row_kernel ISA_NAME(dequantize_offset) = {{CODE_ROWS(offset)}, DT_F32};

static void look_up_words(const row *r)
{
    const uint16_t *table = r->args, *x = r->in[0];
    uint16_t *out = r->out;
    UNROLLED
    for (size_t i = 0, count = r->count; i < count; i++)
        out[i] = table[x[i]];
}

/* The indices are made apart from the look-ups, which cannot be vectorized. */
static void look_up_pairs(const row *r)
{
    enum { BLOCK = 256 };
    const uint8_t *table = r->args, *x = r->in[0], *y = r->in[1];
    uint8_t *out = r->out;
    for (size_t at = 0; at < r->count; at += BLOCK) {
        const size_t count = smaller(r->count - at, BLOCK);
        uint16_t indices[BLOCK];
        for (size_t i = 0; i < count; i++)
            indices[i] = (uint16_t)(x[at + i] << 8 | y[at + i]);
        UNROLLED
        for (size_t i = 0; i < count; i++)
            out[at + i] = table[indices[i]];
    }
}

const wide_look_ups ISA_NAME(wide_look_up) = {look_up_words, look_up_pairs};
