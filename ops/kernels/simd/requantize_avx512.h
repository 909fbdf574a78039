/* requantize_rows() and requantize_strip() of ../tile_outputs.c, 64 codes at a time. */
#pragma once

#include "ops/kernels/rescale_lane.h"
#include "ops/kernels/simd/masks.h"

/* 64-bit products take the even and the odd lanes in turn. A ratio lies in `even_multiplier`. */
typedef struct {
    __m512i even_multiplier, odd_multiplier, even_offset, odd_offset, even_step, odd_step, shift;
} vector_rescaler;

static inline vector_rescaler load_rescaler(const lane_rescalers *r)
{
    const __m512i evens = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odds = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    __m512i multiplier = _mm512_loadu_si512(r->multiplier);
    __m512i step = _mm512_maskz_set1_epi32(r->negative_steps, INT32_MIN);
    __m512i low = _mm512_loadu_si512(r->offset), high = _mm512_loadu_si512(r->offset + 8);
    return (vector_rescaler){
        .even_multiplier = multiplier,
        .odd_multiplier = _mm512_srli_epi64(multiplier, 32),
        .even_offset = _mm512_permutex2var_epi64(low, evens, high),
        .odd_offset = _mm512_permutex2var_epi64(low, odds, high),
        .even_step = _mm512_and_si512(step, _mm512_set1_epi64(UINT32_MAX)),
        .odd_step = _mm512_srli_epi64(step, 32),
        .shift = _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)r->shift)),
    };
}

ALWAYS_INLINE __m512i rescale_vector(__m512i x, const vector_rescaler *r, rescaling how)
{
    if (how == BY_RATIO) {
        __m512 product =
            _mm512_mul_ps(_mm512_cvtepi32_ps(x), _mm512_castsi512_ps(r->even_multiplier));
        return _mm512_cvtps_epi32(_mm512_min_ps(product, _mm512_set1_ps(INT16_MAX)));
    }
    __m512i y = _mm512_castps_si512(_mm512_movehdup_ps(_mm512_castsi512_ps(x)));
    __m512i even = _mm512_add_epi64(_mm512_mul_epi32(x, r->even_multiplier), r->even_offset);
    __m512i odd = _mm512_add_epi64(_mm512_mul_epi32(y, r->odd_multiplier), r->odd_offset);
    if (how == BY_MULTIPLIER_AND_SIGN) {
        even = _mm512_sub_epi64(even, _mm512_and_si512(x, r->even_step));
        odd = _mm512_sub_epi64(odd, _mm512_and_si512(y, r->odd_step));
    }
    const __mmask16 even_lanes = 0x5555;
    return _mm512_srav_epi32(_mm512_mask_shuffle_epi32(odd, even_lanes, even, _MM_PERM_DDBB),
                             r->shift);
}

typedef struct {
    __m512i zero_point, min, max, flip;
} code_bounds;

ALWAYS_INLINE code_bounds load_bounds(const lane_rescalers *r)
{
    return (code_bounds){_mm512_set1_epi16(r->zero_point), _mm512_set1_epi8(r->min),
                         _mm512_set1_epi8(r->max), _mm512_set1_epi8((char)r->flip)};
}

/* Each quarter of the result has the codes from that quarter of all four vectors. */
ALWAYS_INLINE __m512i pack_codes(const __m512i rescaled[4], const code_bounds *b)
{
    __m512i low = _mm512_adds_epi16(_mm512_packs_epi32(rescaled[0], rescaled[1]), b->zero_point);
    __m512i high = _mm512_adds_epi16(_mm512_packs_epi32(rescaled[2], rescaled[3]), b->zero_point);
    __m512i codes = _mm512_min_epi8(_mm512_max_epi8(_mm512_packs_epi16(low, high), b->min), b->max);
    return _mm512_xor_si512(codes, b->flip);
}

ALWAYS_INLINE __m512i codes_in_order(const __m512i rescaled[4], const code_bounds *b)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
        pack_codes(rescaled, b));
}

ALWAYS_INLINE void requantize_rows(tile_output o, const lane_rescalers *r, rescaling how)
{
    const code_bounds bounds = load_bounds(r);
    const vector_rescaler v = load_rescaler(r);
    for (size_t row = 0; row < o.rows; row += 4) {
        __m512i rescaled[4];
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            rescaled[i] = rescale_vector(
                _mm512_loadu_si512((const int32_t *)o.sums + (row + i) * LANES), &v, how);
        __m512i codes = codes_in_order(rescaled, &bounds);
        uint8_t *out = (uint8_t *)o.out + row * o.row_step;
        if (o.lanes == LANES && row + 4 <= o.rows) {
            _mm_storeu_si128((void *)out, _mm512_castsi512_si128(codes));
            _mm_storeu_si128((void *)(out + o.row_step), _mm512_extracti32x4_epi32(codes, 1));
            _mm_storeu_si128((void *)(out + 2 * o.row_step), _mm512_extracti32x4_epi32(codes, 2));
            _mm_storeu_si128((void *)(out + 3 * o.row_step), _mm512_extracti32x4_epi32(codes, 3));
            continue;
        }
        for (size_t i = 0; i < 4 && row + i < o.rows; i++) {
            _mm_mask_storeu_epi8(out + i * o.row_step, first_lanes(o.lanes),
                                 _mm512_castsi512_si128(codes));
            codes = _mm512_alignr_epi32(codes, codes, 4);
        }
    }
}

ALWAYS_INLINE void requantize_panels(tile_output o, size_t panel_step,
                                     const lane_rescalers *const *panels, size_t count,
                                     rescaling how)
{
    const code_bounds bounds = load_bounds(panels[0]);
    vector_rescaler v[MOST_PANELS];
    UNROLLED
    for (size_t i = 0; i < count; i++)
        v[i] = load_rescaler(panels[i]);
    for (size_t row = 0; row < o.rows; row++) {
        const int32_t *sums = (const int32_t *)o.sums + row * LANES;
        __m512i rescaled[MOST_PANELS];
        UNROLLED
        for (size_t i = 0; i < MOST_PANELS; i++)
            rescaled[i] =
                i < count ? rescale_vector(_mm512_loadu_si512(sums + i * panel_step), &v[i], how)
                          : rescaled[i % 2];
        _mm512_mask_storeu_epi8((uint8_t *)o.out + row * o.row_step, first_bytes(o.lanes),
                                codes_in_order(rescaled, &bounds));
    }
}

ALWAYS_INLINE void requantize_counted(const tile_output *o, size_t panel_step,
                                      const lane_rescalers *const *panels, size_t count)
{
    const rescaling how = rescaling_of(panels, count);
    if (how == BY_RATIO)
        requantize_panels(*o, panel_step, panels, count, BY_RATIO);
    else if (how == BY_MULTIPLIER)
        requantize_panels(*o, panel_step, panels, count, BY_MULTIPLIER);
    else
        requantize_panels(*o, panel_step, panels, count, BY_MULTIPLIER_AND_SIGN);
}

static inline void requantize_strip(const tile_output *o, size_t panel_step,
                                    const lane_rescalers *const *panels)
{
    if (o->lanes > 3 * LANES)
        requantize_counted(o, panel_step, panels, 4);
    else if (o->lanes > 2 * LANES)
        requantize_counted(o, panel_step, panels, 3);
    else
        requantize_counted(o, panel_step, panels, 2);
}
