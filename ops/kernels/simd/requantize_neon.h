/* requantize_rows() of ../tile_outputs.c, a row at a time. */
#pragma once

#include <arm_neon.h>
#include <string.h>

/* Four lanes. */
typedef struct {
    int64x2_t low_offset, high_offset;
    int32x4_t multiplier, left_shift;
    uint32x4_t step;
    float32x4_t ratio;
} vector_rescaler;

static inline vector_rescaler load_rescaler(const lane_rescalers *r, size_t first)
{
    int32_t left_shift[4];
    uint32_t step[4];
    for (size_t i = 0; i < 4; i++) {
        left_shift[i] = -r->shift[first + i];
        step[i] = negative_step(r, first + i);
    }
    return (vector_rescaler){.low_offset = vld1q_s64(r->offset + first),
                             .high_offset = vld1q_s64(r->offset + first + 2),
                             .multiplier = vld1q_s32(r->multiplier + first),
                             .left_shift = vld1q_s32(left_shift),
                             .step = vld1q_u32(step),
                             .ratio = vld1q_f32(r->ratio + first)};
}

ALWAYS_INLINE int16x4_t rescale_lanes(const int32_t *sums, const vector_rescaler *r, rescaling how)
{
    int32x4_t x = vld1q_s32(sums);
    if (how == BY_RATIO)
        return vqmovn_s32(vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(x), r->ratio)));
    int64x2_t low = vmlal_s32(r->low_offset, vget_low_s32(x), vget_low_s32(r->multiplier));
    int64x2_t high = vmlal_high_s32(r->high_offset, x, r->multiplier);
    if (how == BY_MULTIPLIER_AND_SIGN) {
        /* As an INT32 the step is -2^31, so it is added. */
        int32x4_t step = vandq_s32(x, vreinterpretq_s32_u32(r->step));
        low = vaddw_s32(low, vget_low_s32(step));
        high = vaddw_high_s32(high, step);
    }
    int32x4_t high_halves = vuzp2q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
    return vqmovn_s32(vshlq_s32(high_halves, r->left_shift));
}

ALWAYS_INLINE void requantize_rows(tile_output o, const lane_rescalers *r, rescaling how)
{
    vector_rescaler quarters[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        quarters[i] = load_rescaler(r, 4 * i);
    const int16x8_t zero_point = vdupq_n_s16(r->zero_point);
    const int8x16_t min = vdupq_n_s8(r->min), max = vdupq_n_s8(r->max);
    const int8x16_t flip = vdupq_n_s8((int8_t)r->flip);
    for (size_t row = 0; row < o.rows; row++) {
        const int32_t *sums = (const int32_t *)o.sums + row * LANES;
        int8x8_t halves[2];
        UNROLLED
        for (size_t i = 0; i < 2; i++) {
            int16x8_t shorts =
                vcombine_s16(rescale_lanes(sums + 8 * i, &quarters[2 * i], how),
                             rescale_lanes(sums + 8 * i + 4, &quarters[2 * i + 1], how));
            halves[i] = vqmovn_s16(vqaddq_s16(shorts, zero_point));
        }
        int8x16_t codes = vcombine_s8(halves[0], halves[1]);
        codes = veorq_s8(vminq_s8(vmaxq_s8(codes, min), max), flip);
        int8_t *out = (int8_t *)o.out + row * o.row_step;
        if (o.lanes == LANES)
            vst1q_s8(out, codes);
        else
            memcpy(out, &codes, o.lanes);
    }
}
