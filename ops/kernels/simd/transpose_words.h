/* simd_transpose_words() does a block_copy of 32-bit words whose rows are adjacent at the source.
 * It is false if it leaves the copy to the caller. */
#pragma once

#include "ops/kernels/tile_inputs.h"

#if defined(__AVX512F__)
#include "ops/kernels/simd/masks.h"

/* Transposes the four 4 by 4 squares that lie side by side in four vectors. */
ALWAYS_INLINE void transpose_quarters(__m512 *v)
{
    __m512 a = _mm512_unpacklo_ps(v[0], v[1]), b = _mm512_unpacklo_ps(v[2], v[3]);
    __m512 c = _mm512_unpackhi_ps(v[0], v[1]), d = _mm512_unpackhi_ps(v[2], v[3]);
    v[0] = _mm512_shuffle_ps(a, b, _MM_SHUFFLE(1, 0, 1, 0));
    v[1] = _mm512_shuffle_ps(a, b, _MM_SHUFFLE(3, 2, 3, 2));
    v[2] = _mm512_shuffle_ps(c, d, _MM_SHUFFLE(1, 0, 1, 0));
    v[3] = _mm512_shuffle_ps(c, d, _MM_SHUFFLE(3, 2, 3, 2));
}

/* to[row][column] = from[column][row], for up to 16 of each. */
ALWAYS_INLINE void transpose_square(float *to, size_t to_step, const float *from, size_t from_step,
                                    size_t rows, size_t columns)
{
    enum { EVEN_QUARTERS = _MM_SHUFFLE(2, 0, 2, 0), ODD_QUARTERS = _MM_SHUFFLE(3, 1, 3, 1) };
    __m512 v[LANES];
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++)
        v[i] = i < columns ? _mm512_maskz_loadu_ps(first_lanes(rows), from + i * from_step)
                           : _mm512_setzero_ps();
    UNROLLED
    for (size_t i = 0; i < LANES; i += 4)
        transpose_quarters(v + i);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        __m512 a = _mm512_shuffle_f32x4(v[i], v[i + 4], EVEN_QUARTERS);
        __m512 b = _mm512_shuffle_f32x4(v[i + 8], v[i + 12], EVEN_QUARTERS);
        __m512 c = _mm512_shuffle_f32x4(v[i], v[i + 4], ODD_QUARTERS);
        __m512 d = _mm512_shuffle_f32x4(v[i + 8], v[i + 12], ODD_QUARTERS);
        v[i] = _mm512_shuffle_f32x4(a, b, EVEN_QUARTERS);
        v[i + 4] = _mm512_shuffle_f32x4(c, d, EVEN_QUARTERS);
        v[i + 8] = _mm512_shuffle_f32x4(a, b, ODD_QUARTERS);
        v[i + 12] = _mm512_shuffle_f32x4(c, d, ODD_QUARTERS);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++)
        if (i < rows)
            _mm512_mask_storeu_ps(to + i * to_step, first_lanes(columns), v[i]);
}

static bool simd_transpose_words(const block_copy *given)
{
    const block_copy b = *given;
    for (size_t column = 0; column < b.columns; column += LANES) {
        for (size_t row = 0; row < b.rows; row += LANES) {
            float *to = (float *)b.to + row * b.to_row_step + column;
            const float *from = (const float *)b.from + column * b.from_column_step + row;
            size_t rows = b.rows - row, columns = b.columns - column;
            if (rows >= LANES && columns >= LANES)
                transpose_square(to, b.to_row_step, from, b.from_column_step, LANES, LANES);
            else
                transpose_square(to, b.to_row_step, from, b.from_column_step, rows, columns);
        }
    }
    return true;
}

#elif defined(__AVX2__)
#include <immintrin.h>

/* to[row][column] = from[column][row], for 4 rows and 8 columns. */
static inline void transpose_4x8(float *to, size_t to_step, const float *from, size_t from_step)
{
    __m256 v[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        v[i] = _mm256_loadu2_m128(from + (i + 4) * from_step, from + i * from_step);
    __m256 a = _mm256_unpacklo_ps(v[0], v[1]), b = _mm256_unpacklo_ps(v[2], v[3]);
    __m256 c = _mm256_unpackhi_ps(v[0], v[1]), d = _mm256_unpackhi_ps(v[2], v[3]);
    _mm256_storeu_ps(to, _mm256_shuffle_ps(a, b, 0x44));
    _mm256_storeu_ps(to + to_step, _mm256_shuffle_ps(a, b, 0xee));
    _mm256_storeu_ps(to + 2 * to_step, _mm256_shuffle_ps(c, d, 0x44));
    _mm256_storeu_ps(to + 3 * to_step, _mm256_shuffle_ps(c, d, 0xee));
}

/* The last blocks overlap their neighbours. */
static bool simd_transpose_words(const block_copy *given)
{
    const block_copy b = *given;
    if (b.rows < 4 || b.columns < 8)
        return false;
    for (size_t next_row = 0; next_row < b.rows; next_row += 4) {
        size_t row = next_row + 4 > b.rows ? b.rows - 4 : next_row;
        for (size_t next = 0; next < b.columns; next += 8) {
            size_t column = next + 8 > b.columns ? b.columns - 8 : next;
            transpose_4x8((float *)b.to + row * b.to_row_step + column, b.to_row_step,
                          (const float *)b.from + column * b.from_column_step + row,
                          b.from_column_step);
        }
    }
    return true;
}

#else
static bool simd_transpose_words(const block_copy *b)
{
    return false;
}
#endif
