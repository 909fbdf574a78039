#include "ops/kernels/tile_inputs.h"

#include <string.h>

#include "ops/kernels/simd/transpose_words.h"

static void copy_words(const block_copy *given)
{
    const block_copy b = *given;
    if (b.from_column_step != 1 && b.from_row_step == 1 && simd_transpose_words(&b))
        return;
    for (size_t row = 0; row < b.rows; row++) {
        char *to = (char *)b.to + row * b.to_row_step * WORD_BYTES;
        const char *from = (const char *)b.from + row * b.from_row_step * WORD_BYTES;
        size_t column = 0;
        for (; b.from_column_step == 1 && column + LANES <= b.columns; column += LANES)
            memcpy(to + column * WORD_BYTES, from + column * WORD_BYTES, LANES * WORD_BYTES);
        for (; column < b.columns; column++)
            memcpy(to + column * WORD_BYTES, from + column * b.from_column_step * WORD_BYTES,
                   WORD_BYTES);
    }
}

static void flip_bytes(const block_copy *given, uint8_t flip)
{
    const block_copy b = *given;
    for (size_t row = 0; row < b.rows; row++) {
        uint8_t *to = (uint8_t *)b.to + row * b.to_row_step;
        const uint8_t *from = (const uint8_t *)b.from + row * b.from_row_step;
        INDEPENDENT
        for (size_t i = 0; i < b.columns; i++)
            to[i] = from[i] ^ flip;
    }
}

static void centre_as_shorts(const block_copy *given, uint8_t flip, int32_t zero_point)
{
    const block_copy b = *given;
    for (size_t row = 0; row < b.rows; row++) {
        int16_t *to = (int16_t *)b.to + row * b.to_row_step;
        const uint8_t *from = (const uint8_t *)b.from + row * b.from_row_step;
        INDEPENDENT
        for (size_t i = 0; i < b.columns; i++)
            to[i] = (int16_t)((from[i] ^ flip) - zero_point);
    }
}

static void centre_as_words(const block_copy *given, uint8_t flip, int32_t zero_point)
{
    const block_copy b = *given;
#ifdef __AVX512F__
    /* A row is one panel or less, which is too short for the compiler's own vectors. */
    if (b.columns <= LANES) {
        const __mmask16 used = first_lanes(b.columns);
        for (size_t row = 0; row < b.rows; row++) {
            __m128i bytes =
                _mm_maskz_loadu_epi8(used, (const char *)b.from + row * b.from_row_step);
            __m512i words = _mm512_cvtepu8_epi32(_mm_xor_si128(bytes, _mm_set1_epi8((char)flip)));
            _mm512_mask_storeu_epi32((int32_t *)b.to + row * b.to_row_step, used,
                                     _mm512_sub_epi32(words, _mm512_set1_epi32(zero_point)));
        }
        return;
    }
#endif
    for (size_t row = 0; row < b.rows; row++) {
        int32_t *to = (int32_t *)b.to + row * b.to_row_step;
        const uint8_t *from = (const uint8_t *)b.from + row * b.from_row_step;
        size_t i = 0;
#ifdef __AVX2__
        for (; i + 8 <= b.columns; i += 8) {
            __m128i bytes = _mm_loadl_epi64((const void *)(from + i));
            __m256i words = _mm256_cvtepu8_epi32(_mm_xor_si128(bytes, _mm_set1_epi8((char)flip)));
            _mm256_storeu_si256((void *)(to + i),
                                _mm256_sub_epi32(words, _mm256_set1_epi32(zero_point)));
        }
#endif
        INDEPENDENT
        for (; i < b.columns; i++)
            to[i] = (from[i] ^ flip) - zero_point;
    }
}

/* `count` is at most LANES. */
ALWAYS_INLINE void flip_panel(uint8_t *to, const uint8_t *from, size_t count, uint8_t flip)
{
#ifdef __AVX512F__
    const __m128i places = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m128i bytes = _mm_shuffle_epi8(_mm_maskz_loadu_epi8(first_lanes(count), from), places);
    _mm_storeu_si128((void *)to, _mm_xor_si128(bytes, _mm_set1_epi8((char)flip)));
#else
    uint8_t bytes[LANES] = {0};
    memcpy(bytes, from, count);
    /* Exchanging lanes and places undoes itself. */
    for (size_t place = 0; place < LANES; place++)
        to[place] = bytes[quad_place(place)] ^ flip;
#endif
}

static void flip_into_quads(const block_copy *given, uint8_t flip)
{
    const block_copy b = *given;
    uint8_t *to = b.to;
    const uint8_t *from = b.from;
    if (b.columns < LANES) {
        for (size_t row = 0; row < b.rows; row++)
            flip_panel(to + row * b.to_row_step, from + row * b.from_row_step, b.columns, flip);
        return;
    }
    for (size_t column = 0; column < b.columns; column += LANES) {
        UNROLLED
        for (size_t row = 0; row < b.rows; row++)
            flip_panel(to + row * b.to_row_step + column, from + row * b.from_row_step + column,
                       LANES, flip);
    }
}

/* A run is short enough that this cannot overflow. */
static int32_t total_of_run(const void *input, size_t words, tile_form form, quad_kind quads)
{
    int32_t total = 0;
    if (form == FORM_PAIR) {
        for (size_t i = 0; i < 2 * words; i++)
            total += ((const int16_t *)input)[i];
    } else if (quads == SIGNED_QUADS) {
        for (size_t i = 0; i < 4 * words; i++)
            total += ((const int8_t *)input)[i];
    } else {
        for (size_t i = 0; i < 4 * words; i++)
            total += ((const uint8_t *)input)[i];
    }
    return total;
}

static void total_rows(const tile *t, tile_form form, quad_kind quads, uint32_t *totals)
{
    for (size_t row = 0; row < t->rows; row++) {
        const char *input = t->input + t->row_starts[row];
        totals[row] = 0;
        for (const tile_run *run = t->runs; run < t->runs + t->run_count; run++)
            totals[row] +=
                (uint32_t)total_of_run(input + run->input_start, run->words, form, quads);
    }
}

static void total_lanes(const int8_t *weights, size_t words, size_t lanes, uint32_t *totals)
{
    for (size_t word = 0; word < words; word++, weights += lanes * WORD_BYTES) {
        INDEPENDENT
        for (size_t lane = 0; lane < lanes; lane++) {
            uint32_t quad;
            memcpy(&quad, weights + lane * WORD_BYTES, sizeof quad);
            for (int shift = 0; shift < 32; shift += 8)
                totals[lane] += (uint32_t)((int32_t)(quad << shift) >> 24);
        }
    }
}

const tile_input_kernels ISA_NAME(tile_inputs) = {
    copy_words,      flip_bytes, centre_as_shorts, centre_as_words,
    flip_into_quads, total_rows, total_lanes,
};
