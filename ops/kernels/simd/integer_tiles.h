/* The integer tiles and requantization of ../integer_tiles.c, in AVX2. Products are summed by
 * vpmaddwd, which cannot saturate; the faster vpmaddubsw can. */
#pragma once

#include <immintrin.h>
#include <string.h>

#include "ops/kernels/simd/tile_rows.h"

static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

static inline __m256i broadcast_pair(const int16_t *from)
{
    int32_t pair;
    memcpy(&pair, from, sizeof pair);
    return _mm256_set1_epi32(pair);
}

static inline __m256i add_products(__m256i sum, __m256i pairs, __m256i weights)
{
    sum = _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, weights));
    /* Keeps the compiler from delaying the additions, which would spill the products. */
    __asm__ volatile("" : "+x"(sum));
    return sum;
}

ALWAYS_INLINE void dense_rows(const tile *t, size_t first, size_t rows)
{
    __m256i low[DENSE_ROWS], high[DENSE_ROWS];
    const int16_t *x[DENSE_ROWS], *w = t->weights;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        low[r] = load(t->initial);
        high[r] = load(t->initial + 8);
        x[r] = (const int16_t *)t->input + t->row_starts[first + r];
    }
    size_t run = 0;
    do {
        size_t i = t->run_starts[run], end = i + t->run_length;
        do {
            __m256i w_low = load(w), w_high = load(w + LANES);
            UNROLLED for (size_t r = 0; r < rows; r++)
            {
                __m256i pairs = broadcast_pair(x[r] + i);
                low[r] = add_products(low[r], pairs, w_low);
                high[r] = add_products(high[r], pairs, w_high);
            }
            w += 2 * (size_t)LANES;
        } while ((i += 2) < end);
    } while (++run < t->runs);
    __m256i *sums = (__m256i *)t->sums + 2 * first;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        _mm256_storeu_si256(sums + 2 * r, low[r]);
        _mm256_storeu_si256(sums + 2 * r + 1, high[r]);
    }
}

/* Interleaving two taps leaves lanes 0-3 and 8-11 in one register, and 4-7 and 12-15 in another. */
static inline __m256i load_quarters(const void *from, size_t first)
{
    return _mm256_loadu2_m128i((const __m128i *)from + first + 2, (const __m128i *)from + first);
}

ALWAYS_INLINE void depthwise_rows(const tile *t, size_t first, size_t rows)
{
    __m256i low[DEPTHWISE_ROWS], high[DEPTHWISE_ROWS];
    const int16_t *x[DEPTHWISE_ROWS], *w = t->weights;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        low[r] = load_quarters(t->initial, 0);
        high[r] = load_quarters(t->initial, 1);
        x[r] = (const int16_t *)t->input + t->row_starts[first + r];
    }
    size_t run = 0;
    do {
        __m256i w_low = load_quarters(w, 0), w_high = load_quarters(w, 1);
        size_t even = t->run_starts[run], odd = t->run_starts[run + 1];
        UNROLLED for (size_t r = 0; r < rows; r++)
        {
            __m256i a = load(x[r] + even), b = load(x[r] + odd);
            __asm__("" : "+x"(a), "+x"(b)); /* or each is loaded twice */
            low[r] = add_products(low[r], _mm256_unpacklo_epi16(a, b), w_low);
            high[r] = add_products(high[r], _mm256_unpackhi_epi16(a, b), w_high);
        }
        w += 2 * (size_t)LANES;
    } while ((run += 2) < t->runs);
    __m256i *sums = (__m256i *)t->sums + 2 * first;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        _mm256_storeu_si256(sums + 2 * r, _mm256_permute2x128_si256(low[r], high[r], 0x20));
        _mm256_storeu_si256(sums + 2 * r + 1, _mm256_permute2x128_si256(low[r], high[r], 0x31));
    }
}

TILE_IN_STEPS(dense, dense_rows, DENSE_ROWS)
TILE_IN_STEPS(depthwise, depthwise_rows, DEPTHWISE_ROWS)

typedef enum { BY_RATIO, BY_MULTIPLIER, BY_MULTIPLIER_AND_SIGN } rescaling;

/* Eight lanes. 64-bit products take the even and the odd ones in turn. */
typedef struct {
    __m256i even_multiplier, odd_multiplier, even_offset, odd_offset, even_step, odd_step, shift;
    __m256 ratio;
} vector_rescaler;

static inline vector_rescaler load_rescaler(const lane_rescalers *r, size_t lane)
{
    __m256i multiplier = load(r->multiplier + lane), step = load(r->negative_step + lane);
    __m256i a = load(r->offset + lane), b = load(r->offset + lane + 4);
    return (vector_rescaler){
        multiplier,
        _mm256_srli_epi64(multiplier, 32),
        _mm256_permute4x64_epi64(_mm256_unpacklo_epi64(a, b), 0xd8),
        _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(a, b), 0xd8),
        _mm256_and_si256(step, _mm256_set1_epi64x(UINT32_MAX)),
        _mm256_srli_epi64(step, 32),
        _mm256_shuffle_epi32(load(r->shift + lane), 0xd8),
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
        UNROLLED for (size_t i = 0; i < 2; i++)
        {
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

static void requantize(const tile_output *o, const lane_rescalers *r)
{
    if (r->uses_ratio)
        requantize_rows(*o, r, BY_RATIO);
    else if (r->has_negative_step)
        requantize_rows(*o, r, BY_MULTIPLIER_AND_SIGN);
    else
        requantize_rows(*o, r, BY_MULTIPLIER);
}

/* Converts as many as fill whole registers or half a one, and returns their number. */
ALWAYS_INLINE size_t centre_vectors(int16_t *to, const uint8_t *from, size_t count, uint8_t flip,
                                    int16_t zero_point)
{
    const __m128i flips = _mm_set1_epi8((char)flip);
    const __m256i zero = _mm256_set1_epi16(zero_point);
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        __m128i bytes = _mm_xor_si128(_mm_loadu_si128((const void *)(from + i)), flips);
        _mm256_storeu_si256((void *)(to + i), _mm256_sub_epi16(_mm256_cvtepu8_epi16(bytes), zero));
    }
    if (i + 8 > count)
        return i;
    __m128i bytes = _mm_xor_si128(_mm_loadl_epi64((const void *)(from + i)), flips);
    _mm_storeu_si128((void *)(to + i),
                     _mm_sub_epi16(_mm_cvtepu8_epi16(bytes), _mm256_castsi256_si128(zero)));
    return i + 8;
}

/* The zero points of one half of the lanes, each twice. */
static inline __m256i paired_zero_points(const int8_t *zero_points, size_t half)
{
    __m128i zeros = _mm_loadl_epi64((const void *)(zero_points + 8 * half));
    return _mm256_cvtepi8_epi16(_mm_unpacklo_epi8(zeros, zeros));
}

static inline __m256i widened(const __m128i *bytes, __m256i zero_points)
{
    return _mm256_sub_epi16(_mm256_cvtepi8_epi16(_mm_loadu_si128(bytes)), zero_points);
}

static void widen(int16_t *to, const int8_t *from, size_t pairs, const int8_t *zero_points)
{
    const __m256i low = paired_zero_points(zero_points, 0),
                  high = paired_zero_points(zero_points, 1);
    for (size_t i = 0; i < 2 * pairs; i += 2) {
        _mm256_storeu_si256((__m256i *)to + i, widened((const __m128i *)from + i, low));
        _mm256_storeu_si256((__m256i *)to + i + 1, widened((const __m128i *)from + i + 1, high));
    }
}

static void lone_row(const tile *t, const int8_t *zero_points)
{
    const __m256i low_zero = paired_zero_points(zero_points, 0),
                  high_zero = paired_zero_points(zero_points, 1);
    __m256i low = load(t->initial), high = load(t->initial + 8);
    const __m128i *w = t->weights;
    for (size_t run = 0; run < t->runs; run++) {
        const int16_t *x = (const int16_t *)t->input + t->row_starts[0] + t->run_starts[run];
        for (const int16_t *end = x + t->run_length; x < end; x += 2, w += 2) {
            __m256i pairs = broadcast_pair(x);
            low = add_products(low, pairs, widened(w, low_zero));
            high = add_products(high, pairs, widened(w + 1, high_zero));
        }
    }
    _mm256_storeu_si256(t->sums, low);
    _mm256_storeu_si256((__m256i *)t->sums + 1, high);
}
