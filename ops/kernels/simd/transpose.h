#pragma once

#include <stddef.h>

#include "ops/kernels/per_isa.h"

#ifdef __AVX2__
#include <immintrin.h>

/* Elements on a side of the tile that simd_transpose_tile turns; 0 if there is none. */
#define SIMD_TILE(size) ((ptrdiff_t)(16 / (size)))

static inline __m128i interleave_low(__m128i a, __m128i b, size_t size)
{
    return size == 1   ? _mm_unpacklo_epi8(a, b)
           : size == 2 ? _mm_unpacklo_epi16(a, b)
           : size == 4 ? _mm_unpacklo_epi32(a, b)
                       : _mm_unpacklo_epi64(a, b);
}

static inline __m128i interleave_high(__m128i a, __m128i b, size_t size)
{
    return size == 1   ? _mm_unpackhi_epi8(a, b)
           : size == 2 ? _mm_unpackhi_epi16(a, b)
           : size == 4 ? _mm_unpackhi_epi32(a, b)
                       : _mm_unpackhi_epi64(a, b);
}

/* log2(side) perfect shuffles transpose a square. The steps between its lines are in bytes. */
ALWAYS_INLINE void simd_transpose_tile(char *to, ptrdiff_t to_step, const char *from,
                                       ptrdiff_t from_step, size_t size)
{
    const ptrdiff_t side = SIMD_TILE(size);
    __m128i lines[16], shuffled[16];
    for (ptrdiff_t i = 0; i < side; i++)
        lines[i] = _mm_loadu_si128((const __m128i *)(from + i * from_step));
#pragma GCC unroll 4
    for (ptrdiff_t done = 1; done < side; done *= 2) {
        for (ptrdiff_t i = 0; i < side / 2; i++) {
            shuffled[2 * i] = interleave_low(lines[i], lines[i + side / 2], size);
            shuffled[2 * i + 1] = interleave_high(lines[i], lines[i + side / 2], size);
        }
        for (ptrdiff_t i = 0; i < side; i++)
            lines[i] = shuffled[i];
    }
    for (ptrdiff_t i = 0; i < side; i++)
        _mm_storeu_si128((__m128i *)(to + i * to_step), lines[i]);
}
#else
#define SIMD_TILE(size) ((ptrdiff_t)0)

static inline void simd_transpose_tile(char *to, ptrdiff_t to_step, const char *from,
                                       ptrdiff_t from_step, size_t size)
{
}
#endif
