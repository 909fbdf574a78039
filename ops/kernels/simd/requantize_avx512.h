/* requantize_rows() of ../tile_outputs.c, four rows at a time. */
#pragma once

#include "ops/kernels/simd/masks.h"

/* 64-bit products take the even and the odd lanes in turn. */
typedef struct {
    __m512i even_multiplier, odd_multiplier, even_offset, odd_offset, even_step, odd_step, shift;
    __m512 ratio;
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
        .ratio = _mm512_loadu_ps(r->ratio),
    };
}

ALWAYS_INLINE __m512i rescale_row(const int32_t *sums, const vector_rescaler *r, rescaling how)
{
    __m512i x = _mm512_loadu_si512(sums);
    if (how == BY_RATIO)
        return _mm512_cvtps_epi32(_mm512_min_ps(_mm512_mul_ps(_mm512_cvtepi32_ps(x), r->ratio),
                                                _mm512_set1_ps(INT16_MAX)));
    __m512i y = _mm512_castps_si512(_mm512_movehdup_ps(_mm512_loadu_ps(sums)));
    __m512i even = _mm512_add_epi64(_mm512_mul_epi32(x, r->even_multiplier), r->even_offset);
    __m512i odd = _mm512_add_epi64(_mm512_mul_epi32(y, r->odd_multiplier), r->odd_offset);
    if (how == BY_MULTIPLIER_AND_SIGN) {
        even = _mm512_sub_epi64(even, _mm512_and_si512(x, r->even_step));
        odd = _mm512_sub_epi64(odd, _mm512_and_si512(y, r->odd_step));
    }
    const __m512i high_halves =
        _mm512_setr_epi32(1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31);
    return _mm512_srav_epi32(_mm512_permutex2var_epi32(even, high_halves, odd), r->shift);
}

/* The codes of four rows, one after another. */
ALWAYS_INLINE __m512i four_rows_of_codes(const int32_t *sums, const lane_rescalers *r,
                                         const vector_rescaler *v, rescaling how)
{
    __m512i shorts[2];
    UNROLLED
    for (size_t i = 0; i < 2; i++) {
        shorts[i] = _mm512_packs_epi32(rescale_row(sums + 2 * i * LANES, v, how),
                                       rescale_row(sums + (2 * i + 1) * LANES, v, how));
        shorts[i] = _mm512_adds_epi16(shorts[i], _mm512_set1_epi16(r->zero_point));
    }
    __m512i codes = _mm512_packs_epi16(shorts[0], shorts[1]);
    codes = _mm512_max_epi8(codes, _mm512_set1_epi8(r->min));
    codes = _mm512_min_epi8(codes, _mm512_set1_epi8(r->max));
    codes = _mm512_xor_si512(codes, _mm512_set1_epi8((char)r->flip));
    /* Packing left four lanes of each row in each quarter. */
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), codes);
}

ALWAYS_INLINE void requantize_rows(tile_output o, const lane_rescalers *given, rescaling how)
{
    const lane_rescalers r = *given; /* so that no store of a code can change it */
    const vector_rescaler v = load_rescaler(given);
    for (size_t row = 0; row < o.rows; row += 4) {
        __m512i codes = four_rows_of_codes((const int32_t *)o.sums + row * LANES, &r, &v, how);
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
