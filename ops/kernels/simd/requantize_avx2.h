/* requantize_rows() of ../tile_outputs.c, two rows at a time. */
#pragma once

#include <immintrin.h>

static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

/* Eight lanes. 64-bit products take the even and the odd ones in turn. */
typedef struct {
    __m256i even_multiplier, odd_multiplier, even_offset, odd_offset, even_step, odd_step, shift;
    __m256 ratio;
} vector_rescaler;

static inline vector_rescaler load_rescaler(const lane_rescalers *r, size_t lane)
{
    __m256i multiplier = load(r->multiplier + lane);
    __m256i bits = _mm256_srlv_epi32(_mm256_set1_epi32(r->negative_steps >> lane),
                                     _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    __m256i step = _mm256_slli_epi32(bits, 31);
    __m256i shift = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(r->shift + lane)));
    __m256i a = load(r->offset + lane), b = load(r->offset + lane + 4);
    return (vector_rescaler){
        multiplier,
        _mm256_srli_epi64(multiplier, 32),
        _mm256_permute4x64_epi64(_mm256_unpacklo_epi64(a, b), 0xd8),
        _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(a, b), 0xd8),
        _mm256_and_si256(step, _mm256_set1_epi64x(UINT32_MAX)),
        _mm256_srli_epi64(step, 32),
        _mm256_shuffle_epi32(shift, 0xd8),
        _mm256_loadu_ps(r->ratio + lane),
    };
}

/* Except by ratio, each four lanes come out in the order 0, 2, 1, 3. */
ALWAYS_INLINE __m256i rescale_lanes(const int32_t *sums, const vector_rescaler *r, rescaling how)
{
    __m256i x = load(sums);
    if (how == BY_RATIO)
        return _mm256_cvtps_epi32(_mm256_min_ps(_mm256_mul_ps(_mm256_cvtepi32_ps(x), r->ratio),
                                                _mm256_set1_ps(INT16_MAX)));
    __m256i y = _mm256_castps_si256(_mm256_movehdup_ps(_mm256_loadu_ps((const void *)sums)));
    __m256i even = _mm256_add_epi64(_mm256_mul_epi32(x, r->even_multiplier), r->even_offset);
    __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(y, r->odd_multiplier), r->odd_offset);
    if (how == BY_MULTIPLIER_AND_SIGN) {
        even = _mm256_sub_epi64(even, _mm256_and_si256(x, r->even_step));
        odd = _mm256_sub_epi64(odd, _mm256_and_si256(y, r->odd_step));
    }
    __m256 high = _mm256_shuffle_ps(_mm256_castsi256_ps(even), _mm256_castsi256_ps(odd), 0xdd);
    return _mm256_srav_epi32(_mm256_castps_si256(high), r->shift);
}

static inline void store_codes(uint8_t *to, __m128i codes, size_t lanes)
{
    if (lanes == LANES) {
        _mm_storeu_si128((void *)to, codes);
    } else if (lanes == LANES / 2) {
        _mm_storel_epi64((void *)to, codes);
    } else {
        uint8_t all[LANES];
        _mm_storeu_si128((void *)all, codes);
        for (size_t lane = 0; lane < lanes; lane++)
            to[lane] = all[lane];
    }
}

ALWAYS_INLINE void requantize_rows(tile_output o, const lane_rescalers *r, rescaling how)
{
    const vector_rescaler low = load_rescaler(r, 0), high = load_rescaler(r, 8);
    const __m256i zero_point = _mm256_set1_epi16(r->zero_point);
    const __m256i min = _mm256_set1_epi8(r->min), max = _mm256_set1_epi8(r->max);
    const __m256i flip = _mm256_set1_epi8((char)r->flip);
    const __m256i unpacked = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    const __m256i unshuffled = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15));
    for (size_t row = 0; row < o.rows; row += 2) {
        size_t pair[2] = {row, row + 1 < o.rows ? row + 1 : row};
        __m256i words[2];
        UNROLLED
        for (size_t i = 0; i < 2; i++) {
            const int32_t *sums = (const int32_t *)o.sums + pair[i] * LANES;
            words[i] = _mm256_adds_epi16(_mm256_packs_epi32(rescale_lanes(sums, &low, how),
                                                            rescale_lanes(sums + 8, &high, how)),
                                         zero_point);
        }
        __m256i codes = _mm256_packs_epi16(words[0], words[1]);
        codes = _mm256_xor_si256(_mm256_min_epi8(_mm256_max_epi8(codes, min), max), flip);
        codes = _mm256_permutevar8x32_epi32(codes, unpacked);
        codes = how == BY_RATIO ? codes : _mm256_shuffle_epi8(codes, unshuffled);
        uint8_t *out = o.out;
        store_codes(out + pair[0] * o.row_step, _mm256_castsi256_si128(codes), o.lanes);
        store_codes(out + pair[1] * o.row_step, _mm256_extracti128_si256(codes, 1), o.lanes);
    }
}
