#include "ops/kernels/block_codes.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "ops/core/sizes.h"
#include "ops/kernels/simd/words.h"

ALWAYS_INLINE void dequantize_bits(const uint8_t *codes, size_t bits, size_t count,
                                   float zero_point, float scale, float *out)
{
    const size_t per_byte = 8 / bits, whole = count / per_byte;
    const int mask = (1 << bits) - 1;
    INDEPENDENT
    for (size_t i = 0; i < whole; i++) {
        UNROLLED
        for (size_t k = 0; k < per_byte; k++) {
            out[i * per_byte + k] = ((float)(codes[i] >> (k * bits) & mask) - zero_point) * scale;
        }
    }
    for (size_t k = 0; k < count % per_byte; k++)
        out[whole * per_byte + k] =
            ((float)(codes[whole] >> (k * bits) & mask) - zero_point) * scale;
}

static void dequantize(const uint8_t *codes, size_t bits, size_t count, float zero_point,
                       float scale, float *out)
{
    if (bits == 2)
        dequantize_bits(codes, 2, count, zero_point, scale, out);
    else if (bits == 4)
        dequantize_bits(codes, 4, count, zero_point, scale, out);
    else
        dequantize_bits(codes, 8, count, zero_point, scale, out);
}

static void round_to_bytes(const float *in, size_t count, float *out)
{
    /* The bits of magnitudes order as the magnitudes do, and a maximum of integers vectorizes. */
    int32_t largest_bits = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &in[i], sizeof bits);
        largest_bits = (bits & INT32_MAX) > largest_bits ? bits & INT32_MAX : largest_bits;
    }
    float largest;
    memcpy(&largest, &largest_bits, sizeof largest);
    const float step = largest / INT8_MAX, inverse = largest != 0 ? INT8_MAX / largest : 0;
    INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        out[i] = rintf(in[i] * inverse) * step;
    }
}

/* A tile's sums stay in registers, of which AVX-512 has twice as many. */
enum {
    TILE_ROWS = VECTOR_LANES > 8 ? 8 : 4,
    TILE_VECTORS = 2,
    TILE_COLUMNS = TILE_VECTORS * VECTOR_LANES
};

typedef int32_t integer_lanes __attribute__((vector_size(sizeof(word_vector))));
typedef float float_lanes __attribute__((vector_size(sizeof(word_vector))));

/* The weights at depth `k` of a vector of columns. */
ALWAYS_INLINE word_vector unpack_vector(const code_panel *p, size_t block, size_t k, size_t column)
{
    const size_t first_bit = k * p->bits, own = block * PANEL_COLUMNS + column;
    integer_lanes words;
    float_lanes zero_points, scales;
    memcpy(&words, p->words + first_bit / 32 * PANEL_COLUMNS + column, sizeof words);
    memcpy(&zero_points, p->zero_points + own, sizeof zero_points);
    memcpy(&scales, p->scales + own, sizeof scales);
    const integer_lanes codes = words >> (int)(first_bit % 32) & (int32_t)((1u << p->bits) - 1);
    const float_lanes weights =
        (__builtin_convertvector(codes, float_lanes) - zero_points) * scales;
    return load_words(&weights);
}

/* With `is_unpacked`, the scratch holds the weights. */
ALWAYS_INLINE void multiply_tile(const code_panel *p, const panel_rows *r, size_t first_row,
                                 size_t rows, size_t first_column, bool is_unpacked)
{
    const size_t depth = p->depth;
    const float *in = r->in + first_row * depth, *unpacked = r->scratch + first_column;
    word_vector sums[TILE_ROWS][TILE_VECTORS] = {0};
    for (size_t block = 0, k = 0; k < depth; block++) {
        for (const size_t end = is_unpacked ? depth : smaller(k + p->block_size, depth); k < end;
             k++) {
            word_vector weights[TILE_VECTORS];
            for (size_t v = 0; v < TILE_VECTORS; v++)
                weights[v] = is_unpacked
                                 ? load_words(unpacked + k * PANEL_COLUMNS + v * VECTOR_LANES)
                                 : unpack_vector(p, block, k, first_column + v * VECTOR_LANES);
            UNROLLED
            for (size_t i = 0; i < rows; i++) {
                const word_vector input = load_repeated_word(&in[i * depth + k]);
                for (size_t v = 0; v < TILE_VECTORS; v++)
                    sums[i][v] = add_float_products(sums[i][v], input, weights[v]);
            }
        }
    }
    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        for (size_t v = 0; v < TILE_VECTORS; v++)
            store_words(r->sums + (first_row + i) * PANEL_COLUMNS + first_column + v * VECTOR_LANES,
                        sums[i][v]);
    }
}

ALWAYS_INLINE void multiply_rows(const code_panel *p, const panel_rows *r, bool is_unpacked)
{
    for (size_t column = 0; column < PANEL_COLUMNS; column += TILE_COLUMNS) {
        size_t row = 0;
        for (; row + TILE_ROWS <= r->rows; row += TILE_ROWS)
            multiply_tile(p, r, row, TILE_ROWS, column, is_unpacked);
        for (; row + 3 <= r->rows; row += 3)
            multiply_tile(p, r, row, 3, column, is_unpacked);
        for (; row < r->rows; row++)
            multiply_tile(p, r, row, 1, column, is_unpacked);
    }
}

/* Unpacking the weights first pays once several tiles use them. */
static void multiply(const code_panel *panel, const panel_rows *rows)
{
    const code_panel p = *panel;
    if (rows->rows <= TILE_ROWS) {
        multiply_rows(&p, rows, false);
        return;
    }
    float *unpacked = rows->scratch;
    for (size_t block = 0, k = 0; k < p.depth; block++)
        for (const size_t end = smaller(k + p.block_size, p.depth); k < end; k++)
            for (size_t column = 0; column < PANEL_COLUMNS; column += VECTOR_LANES)
                store_words(unpacked + k * PANEL_COLUMNS + column,
                            unpack_vector(&p, block, k, column));
    multiply_rows(&p, rows, true);
}

const block_code_kernels ISA_NAME(block_codes) = {multiply, dequantize, round_to_bytes};
