/* The vector half of kernels/estimate.c, and what the two halves share. */
#pragma once

#include "ops/kernels/estimate.h"

typedef enum { FORM_SUM, FORM_PRODUCT, FORM_QUANTIZE } estimate_form;

/* Elements that are tested for doubt together, before any of them is stored. */
enum { GROUP = 32 };

/* Replaces the doubtful among `count` estimates, which stand for the elements from `start` on. */
static void settle(const row *r, size_t start, size_t count, int32_t *fixed)
{
    const estimate_args *a = r->args;
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < count; i++)
        doubts |= (uint32_t)((fixed[i] & (ESTIMATE_ONE - 1)) < a->window) << i;
    for (; doubts != 0; doubts &= doubts - 1) {
        size_t i = (size_t)__builtin_ctz(doubts);
        fixed[i] = a->exact(a->exact_args, r, start + i) * ESTIMATE_ONE;
    }
}

#ifdef __AVX2__
#include <immintrin.h>

ALWAYS_INLINE __m256 load_eight(const void *data, dtype type, size_t i)
{
    if (type == DT_F32)
        return _mm256_loadu_ps((const float *)data + i);
    if (type == DT_I16)
        return _mm256_cvtepi32_ps(
            _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)((const int16_t *)data + i))));
    __m128i bytes = _mm_loadu_si64((const uint8_t *)data + i);
    return _mm256_cvtepi32_ps(type == DT_I8 ? _mm256_cvtepi8_epi32(bytes)
                                            : _mm256_cvtepu8_epi32(bytes));
}

/* Handles whole vectors, and returns how many elements that was. The compiler's own loop would
 * widen in two steps. */
ALWAYS_INLINE size_t simd_dequantize(const row *given, dtype type, float centre, float scale,
                                     float offset)
{
    const row r = *given;
    size_t i = 0;
    for (; i + 8 <= r.count; i += 8)
        _mm256_storeu_ps((float *)r.out + i,
                         (load_eight(r.in[0], type, i) - centre) * scale + offset);
    return i;
}

/* NaN and overflow convert to INT32_MIN, whose fractional part is in doubt. So bytes, which seldom
 * overflow, can wait for a cheaper clamp in store_group. */
ALWAYS_INLINE __m256i estimate_eight(const row *r, const estimate_args *a, estimate_form form,
                                     dtype type, size_t i)
{
    __m256 x = load_eight(r->in[0], form == FORM_QUANTIZE ? DT_F32 : type, i);
    __m256 rest = _mm256_set1_ps(a->offset);
    if (form == FORM_SUM) {
        rest = _mm256_fmadd_ps(load_eight(r->in[1], type, i), _mm256_set1_ps(a->factors[1]), rest);
    } else if (form == FORM_PRODUCT) {
        x = (x - a->centres[0]) * (load_eight(r->in[1], type, i) - a->centres[1]);
        rest = _mm256_blendv_ps(rest + a->outward, rest - a->outward, x);
    }
    __m256 v = _mm256_fmadd_ps(x, _mm256_set1_ps(a->factors[0]), rest);
    if (type == DT_I16)
        v = _mm256_min_ps(_mm256_set1_ps(a->high), _mm256_max_ps(_mm256_set1_ps(a->low), v));
    return _mm256_cvttps_epi32(v);
}

ALWAYS_INLINE void store_group(void *out, const estimate_args *args, dtype type, size_t i,
                               __m256i a, __m256i b, __m256i c, __m256i d)
{
    __m256i front = _mm256_packs_epi32(_mm256_srai_epi32(a, 16), _mm256_srai_epi32(b, 16));
    __m256i back = _mm256_packs_epi32(_mm256_srai_epi32(c, 16), _mm256_srai_epi32(d, 16));
    if (type == DT_I16) {
        __m256i *words = (void *)((int16_t *)out + i);
        _mm256_storeu_si256(words, _mm256_permute4x64_epi64(front, 0xd8));
        _mm256_storeu_si256(words + 1, _mm256_permute4x64_epi64(back, 0xd8));
        return;
    }
    __m256i bytes =
        type == DT_I8 ? _mm256_packs_epi16(front, back) : _mm256_packus_epi16(front, back);
    __m256i low = _mm256_set1_epi8((char)((int32_t)args->low >> 16)),
            high = _mm256_set1_epi8((char)((int32_t)args->high >> 16));
    bytes = type == DT_I8 ? _mm256_min_epi8(_mm256_max_epi8(bytes, low), high)
                          : _mm256_min_epu8(_mm256_max_epu8(bytes, low), high);
    __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    _mm256_storeu_si256((void *)((uint8_t *)out + i), _mm256_permutevar8x32_epi32(bytes, order));
}

/* Handles the whole groups, and returns how many elements that was. */
ALWAYS_INLINE size_t simd_estimate(const row *given, const estimate_args *a, estimate_form form,
                                   dtype type)
{
    const row r = *given;
    size_t i = 0;
    while (i + GROUP <= r.count) {
        /* The call to settle stays outside this loop, so that the constants stay in registers. */
        __m256i v[4];
        for (; i + GROUP <= r.count; i += GROUP) {
            __m256i v0 = estimate_eight(&r, a, form, type, i);
            __m256i v1 = estimate_eight(&r, a, form, type, i + 8);
            __m256i v2 = estimate_eight(&r, a, form, type, i + 16);
            __m256i v3 = estimate_eight(&r, a, form, type, i + 24);
            __m256i least = _mm256_min_epu16(_mm256_min_epu16(v0, v1), _mm256_min_epu16(v2, v3));
            __m256i shortfall = _mm256_subs_epu16(_mm256_set1_epi32(a->window), least);
            if (__builtin_expect(!_mm256_testz_si256(shortfall, shortfall), 0)) {
                v[0] = v0, v[1] = v1, v[2] = v2, v[3] = v3;
                break;
            }
            store_group(r.out, a, type, i, v0, v1, v2, v3);
        }
        if (i + GROUP > r.count)
            break;
        int32_t fixed[GROUP];
        __builtin_memcpy(fixed, v, sizeof v);
        settle(given, i, GROUP, fixed);
        __builtin_memcpy(v, fixed, sizeof v);
        store_group(r.out, a, type, i, v[0], v[1], v[2], v[3]);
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
