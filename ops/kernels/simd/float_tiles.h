/* The float tiles and transposition of ../float_tiles.c, in AVX2. */
#pragma once

#include <immintrin.h>

#include "ops/kernels/simd/tile_rows.h"

ALWAYS_INLINE void store_sums(const tile *t, size_t first, size_t rows, const __m256 *low,
                              const __m256 *high)
{
    float *sums = (float *)t->sums + first * LANES;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        _mm256_storeu_ps(sums + r * LANES, low[r]);
        _mm256_storeu_ps(sums + r * LANES + 8, high[r]);
    }
}

ALWAYS_INLINE void sum_rows(const tile *t, size_t first, size_t rows, bool is_depthwise)
{
    __m256 low[DENSE_ROWS], high[DENSE_ROWS];
    const float *x[DENSE_ROWS], *w = t->weights;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        low[r] = high[r] = _mm256_setzero_ps();
        x[r] = (const float *)t->input + t->row_starts[first + r];
    }
    for (size_t run = 0; run < t->runs; run++) {
        size_t i = t->run_starts[run], end = i + (is_depthwise ? 1 : t->run_length);
        do {
            __m256 w_low = _mm256_loadu_ps(w), w_high = _mm256_loadu_ps(w + 8);
            UNROLLED for (size_t r = 0; r < rows; r++)
            {
                __m256 value = is_depthwise ? _mm256_loadu_ps(x[r] + i) : _mm256_set1_ps(x[r][i]);
                low[r] = _mm256_fmadd_ps(value, w_low, low[r]);
                value = is_depthwise ? _mm256_loadu_ps(x[r] + i + 8) : value;
                high[r] = _mm256_fmadd_ps(value, w_high, high[r]);
            }
            w += LANES;
        } while (++i < end);
    }
    store_sums(t, first, rows, low, high);
}

#define DENSE_STEP(t, first, rows) sum_rows(t, first, rows, false)
#define DEPTHWISE_STEP(t, first, rows) sum_rows(t, first, rows, true)
TILE_IN_STEPS(dense, DENSE_STEP, DENSE_ROWS)
TILE_IN_STEPS(depthwise, DEPTHWISE_STEP, DEPTHWISE_ROWS)

/* to[row][column] = from[column][row], for 4 rows and 8 columns. */
static inline void transpose_4x8(float *to, size_t to_step, const float *from, size_t from_step)
{
    __m256 v[4];
    UNROLLED for (size_t i = 0; i < 4; i++) v[i] =
        _mm256_loadu2_m128(from + (i + 4) * from_step, from + i * from_step);
    __m256 a = _mm256_unpacklo_ps(v[0], v[1]), b = _mm256_unpacklo_ps(v[2], v[3]);
    __m256 c = _mm256_unpackhi_ps(v[0], v[1]), d = _mm256_unpackhi_ps(v[2], v[3]);
    _mm256_storeu_ps(to, _mm256_shuffle_ps(a, b, 0x44));
    _mm256_storeu_ps(to + to_step, _mm256_shuffle_ps(a, b, 0xee));
    _mm256_storeu_ps(to + 2 * to_step, _mm256_shuffle_ps(c, d, 0x44));
    _mm256_storeu_ps(to + 3 * to_step, _mm256_shuffle_ps(c, d, 0xee));
}

/* For adjacent rows at the source. The last blocks overlap their neighbours. */
static bool transpose(const block_copy *given)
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
