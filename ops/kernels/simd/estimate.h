/* The vector half of kernels/estimate.c, and what the two halves share. */
#pragma once

#include "ops/kernels/estimate.h"
#include "ops/kernels/simd/words.h"

typedef enum { FORM_SUM, FORM_PRODUCT, FORM_QUANTIZE } estimate_form;

/* Elements that are tested for doubt together, before any of them is stored. */
enum { GROUP = VECTOR_LANES > 8 ? 4 * VECTOR_LANES : 32 };

/* Replaces the estimates that have a bit in `doubts`. They stand for the elements from `start` on.
 */
static void settle(const row *r, size_t start, uint64_t doubts, int32_t *fixed)
{
    const estimate_args *a = r->args;
    for (; doubts != 0; doubts &= doubts - 1) {
        size_t i = (size_t)__builtin_ctzll(doubts);
        fixed[i] = a->exact(a->exact_args, r, start + i) * ESTIMATE_ONE;
    }
}

#ifdef __AVX2__
#ifdef __AVX512F__
typedef __m512 float_vector;

ALWAYS_INLINE __m128i load_quarter(const void *from)
{
    return _mm_loadu_si128(from);
}

/* A bit for each estimate whose fractional part, its low half, is below `window`. */
ALWAYS_INLINE uint64_t doubts_in(word_vector fixed, word_vector window)
{
    return _mm512_cmplt_epi32_mask(fixed & _mm512_set1_epi32(ESTIMATE_ONE - 1), window);
}

ALWAYS_INLINE bool has_doubts(word_vector fixed, word_vector window)
{
    return _mm512_cmplt_epu16_mask(fixed, window) != 0;
}

/* Packing works within each 128 bits. These restore the order after one round, and after two. */
ALWAYS_INLINE word_vector order_shorts(word_vector packed)
{
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
}

ALWAYS_INLINE word_vector order_bytes(word_vector packed)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed);
}
#else
typedef __m256 float_vector;

ALWAYS_INLINE __m128i load_quarter(const void *from)
{
    return _mm_loadu_si64(from);
}

ALWAYS_INLINE uint64_t doubts_in(word_vector fixed, word_vector window)
{
    __m256i are_below = _mm256_cmpgt_epi32(window, fixed & _mm256_set1_epi32(ESTIMATE_ONE - 1));
    return (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(are_below));
}

ALWAYS_INLINE bool has_doubts(word_vector fixed, word_vector window)
{
    __m256i shortfall = _mm256_subs_epu16(window, fixed);
    return !_mm256_testz_si256(shortfall, shortfall);
}

ALWAYS_INLINE word_vector order_shorts(word_vector packed)
{
    return _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

ALWAYS_INLINE word_vector order_bytes(word_vector packed)
{
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
#endif

ALWAYS_INLINE float_vector repeated(float value)
{
    return INTRINSIC(set1_ps)(value);
}

ALWAYS_INLINE float_vector load_as_floats(const void *data, dtype type, size_t i)
{
    if (type == DT_F32)
        return INTRINSIC(loadu_ps)((const float *)data + i);
    if (type == DT_I16)
        return INTRINSIC(cvtepi32_ps)(
            INTRINSIC(cvtepi16_epi32)(load_half((const int16_t *)data + i)));
    __m128i bytes = load_quarter((const uint8_t *)data + i);
    return INTRINSIC(cvtepi32_ps)(type == DT_I8 ? INTRINSIC(cvtepi8_epi32)(bytes)
                                                : INTRINSIC(cvtepu8_epi32)(bytes));
}

/* Handles whole vectors, and returns how many elements that was. The compiler's own loop would
 * widen in two steps. */
ALWAYS_INLINE size_t simd_dequantize(const row *given, dtype type, float centre, float scale,
                                     float offset)
{
    const row r = *given;
    size_t i = 0;
    for (; i + VECTOR_LANES <= r.count; i += VECTOR_LANES) {
        float_vector values = (load_as_floats(r.in[0], type, i) - centre) * scale + offset;
        store_words((float *)r.out + i, (word_vector)values);
    }
    return i;
}

/* NaN and overflow convert to INT32_MIN, whose fractional part is in doubt. So bytes, which seldom
 * overflow, can wait for a cheaper clamp in store_group. */
ALWAYS_INLINE word_vector estimate_vector(const row *r, const estimate_args *a, estimate_form form,
                                          dtype type, size_t i)
{
    float_vector x = load_as_floats(r->in[0], form == FORM_QUANTIZE ? DT_F32 : type, i);
    float_vector rest = repeated(a->offset);
    if (form == FORM_SUM) {
        rest =
            INTRINSIC(fmadd_ps)(load_as_floats(r->in[1], type, i), repeated(a->factors[1]), rest);
    } else if (form == FORM_PRODUCT) {
        x = (x - a->centres[0]) * (load_as_floats(r->in[1], type, i) - a->centres[1]);
        word_vector sign = (word_vector)x & (word_vector)repeated(-0.0f);
        rest += (float_vector)(sign ^ (word_vector)repeated(a->outward));
    }
    float_vector v = INTRINSIC(fmadd_ps)(x, repeated(a->factors[0]), rest);
    if (type == DT_I16)
        v = INTRINSIC(min_ps)(repeated(a->high), INTRINSIC(max_ps)(repeated(a->low), v));
    return INTRINSIC(cvttps_epi32)(v);
}

ALWAYS_INLINE word_vector whole_parts(word_vector first, word_vector second)
{
    return INTRINSIC(packs_epi32)(INTRINSIC(srai_epi32)(first, 16),
                                  INTRINSIC(srai_epi32)(second, 16));
}

ALWAYS_INLINE void store_group(void *out, const estimate_args *args, dtype type, size_t i,
                               const word_vector fixed[4])
{
    word_vector front = whole_parts(fixed[0], fixed[1]), back = whole_parts(fixed[2], fixed[3]);
    if (type == DT_I16) {
        store_words((int16_t *)out + i, order_shorts(front));
        store_words((int16_t *)out + i + GROUP / 2, order_shorts(back));
        return;
    }
    word_vector low = INTRINSIC(set1_epi8)((char)((int32_t)args->low >> 16));
    word_vector high = INTRINSIC(set1_epi8)((char)((int32_t)args->high >> 16));
    word_vector bytes;
    if (type == DT_I8) {
        bytes = INTRINSIC(packs_epi16)(front, back);
        bytes = INTRINSIC(min_epi8)(INTRINSIC(max_epi8)(bytes, low), high);
    } else {
        bytes = INTRINSIC(packus_epi16)(front, back);
        bytes = INTRINSIC(min_epu8)(INTRINSIC(max_epu8)(bytes, low), high);
    }
    store_words((uint8_t *)out + i, order_bytes(bytes));
}

/* Stores groups from element `i` on until one is in doubt, which it leaves in `fixed`. It calls
 * nothing, so that the constants stay in registers. */
ALWAYS_INLINE size_t store_certain_groups(const row *r, const estimate_args *a, estimate_form form,
                                          dtype type, size_t i, int32_t fixed[GROUP])
{
    const word_vector window = INTRINSIC(set1_epi32)(a->window);
    for (; i + GROUP <= r->count; i += GROUP) {
        word_vector v[4];
        UNROLLED
        for (size_t k = 0; k < 4; k++)
            v[k] = estimate_vector(r, a, form, type, i + k * VECTOR_LANES);
        word_vector least = INTRINSIC(min_epu16)(INTRINSIC(min_epu16)(v[0], v[1]),
                                                 INTRINSIC(min_epu16)(v[2], v[3]));
        if (__builtin_expect(has_doubts(least, window), 0)) {
            UNROLLED
            for (size_t k = 0; k < 4; k++)
                store_words(fixed + k * VECTOR_LANES, v[k]);
            break;
        }
        store_group(r->out, a, type, i, v);
    }
    return i;
}

/* Handles the whole groups, and returns how many elements that was. */
ALWAYS_INLINE size_t simd_estimate(const row *given, const estimate_args *a, estimate_form form,
                                   dtype type)
{
    const row r = *given;
    int32_t fixed[GROUP];
    size_t i = 0;
    while ((i = store_certain_groups(&r, a, form, type, i, fixed)) + GROUP <= r.count) {
        uint64_t doubts = 0;
        for (size_t k = 0; k < GROUP; k += VECTOR_LANES)
            doubts |= doubts_in(load_words(fixed + k), INTRINSIC(set1_epi32)(a->window)) << k;
        settle(given, i, doubts, fixed);
        word_vector v[4];
        for (size_t k = 0; k < 4; k++)
            v[k] = load_words(fixed + k * VECTOR_LANES);
        store_group(r.out, a, type, i, v);
        i += GROUP;
    }
    return i;
}
#else
static inline size_t simd_dequantize(const row *r, dtype type, float centre, float scale,
                                     float offset)
{
    return 0;
}

static inline size_t simd_estimate(const row *r, const estimate_args *a, estimate_form form,
                                   dtype type)
{
    return 0;
}
#endif
