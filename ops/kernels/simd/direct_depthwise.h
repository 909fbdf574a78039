/* convolve_block() of ../tiles.c. The plain C at the end defines it. */
#pragma once

#include "ops/kernels/direct_depthwise.h"
#include "ops/kernels/rescale_lane.h"
#include "ops/kernels/simd/words.h"

#ifdef __AVX512VNNI__
#include "ops/kernels/simd/requantize_avx512.h"

/* A word holds one channel's three rows, so an output takes one product for each column of its
 * window. Interleaving 64 channels that way gives four vectors, of which the j-th has the j-th
 * quarter of every panel. Packing the codes undoes that order. */
typedef struct {
    __m512i words[MOST_PANELS];
} column;

ALWAYS_INLINE void exchange_quarters(__m512i *a, __m512i *b, __m512i *c, __m512i *d)
{
    enum { LOW = _MM_SHUFFLE(1, 0, 1, 0), HIGH = _MM_SHUFFLE(3, 2, 3, 2) };
    enum { EVEN = _MM_SHUFFLE(2, 0, 2, 0), ODD = _MM_SHUFFLE(3, 1, 3, 1) };
    __m512i ab_low = _mm512_shuffle_i32x4(*a, *b, LOW),
            ab_high = _mm512_shuffle_i32x4(*a, *b, HIGH);
    __m512i cd_low = _mm512_shuffle_i32x4(*c, *d, LOW),
            cd_high = _mm512_shuffle_i32x4(*c, *d, HIGH);
    *a = _mm512_shuffle_i32x4(ab_low, cd_low, EVEN);
    *b = _mm512_shuffle_i32x4(ab_low, cd_low, ODD);
    *c = _mm512_shuffle_i32x4(ab_high, cd_high, EVEN);
    *d = _mm512_shuffle_i32x4(ab_high, cd_high, ODD);
}

typedef struct {
    __m512i weights[DIRECT_SIDE], initial;
    vector_rescaler rescaler;
} quarter_constants;

static __m512i column_of_weights(const char *weights, size_t x)
{
    /* Where a tile keeps each lane's weight within its word. */
    const __m512i shifts =
        _mm512_setr_epi32(0, 0, 0, 0, 8, 8, 8, 8, 16, 16, 16, 16, 24, 24, 24, 24);
    __m512i words = _mm512_setzero_si512();
    for (size_t y = DIRECT_SIDE; y-- > 0;) {
        __m512i tap = load_words(weights + (y * DIRECT_SIDE + x) * sizeof tap);
        words = _mm512_or_si512(_mm512_slli_epi32(words, 8), _mm512_srlv_epi32(tap, shifts));
    }
    return words;
}

static void load_constants(const depthwise_block *b, quarter_constants c[MOST_PANELS])
{
    for (size_t i = 0; i < MOST_PANELS; i++) {
        for (size_t x = 0; x < DIRECT_SIDE; x++)
            c[i].weights[x] = column_of_weights(b->weights[i], x);
        c[i].initial = load_words(b->initial[i]);
        c[i].rescaler = load_rescaler(b->rescalers[i]);
    }
    /* The constants are all vectors. */
    for (size_t at = 0; at < sizeof *c / sizeof(__m512i); at++)
        exchange_quarters((__m512i *)&c[0] + at, (__m512i *)&c[1] + at, (__m512i *)&c[2] + at,
                          (__m512i *)&c[3] + at);
}

/* If the lanes fill only half a vector, the other half works on the next row of the output. */
enum { HALF_BYTES = sizeof(__m512i) / 2 };

typedef struct {
    /* By half and by row of the window. Addresses may lie outside the image, where masks are 0. */
    uintptr_t starts[2][DIRECT_SIDE], outs[2];
    __mmask64 masks[2][DIRECT_SIDE], out_masks[2];
    __m512i padding, flip; /* the first as the input has it */
    size_t halves;         /* a constant: 1 or 2 */
} input_rows;

ALWAYS_INLINE column load_column(const depthwise_block *b, const input_rows *in, ptrdiff_t x)
{
    __m512i bytes[DIRECT_SIDE] = {in->padding, in->padding, in->padding};
    if (__builtin_expect((size_t)x < (size_t)b->width, 1)) {
        UNROLLED
        for (size_t half = 0; half < in->halves; half++) {
            UNROLLED
            for (size_t y = 0; y < DIRECT_SIDE; y++)
                bytes[y] = _mm512_mask_loadu_epi8(
                    bytes[y], in->masks[half][y],
                    (const void *)(in->starts[half][y] + (size_t)x * b->position_step));
        }
    }
    UNROLLED
    for (size_t y = 0; y < DIRECT_SIDE; y++)
        bytes[y] = _mm512_xor_si512(bytes[y], in->flip);
    /* A word's last byte meets a weight of 0. */
    __m512i low = _mm512_unpacklo_epi8(bytes[0], bytes[1]);
    __m512i high = _mm512_unpackhi_epi8(bytes[0], bytes[1]);
    __m512i last_low = _mm512_unpacklo_epi8(bytes[2], bytes[2]);
    __m512i last_high = _mm512_unpackhi_epi8(bytes[2], bytes[2]);
    return (column){{_mm512_unpacklo_epi16(low, last_low), _mm512_unpackhi_epi16(low, last_low),
                     _mm512_unpacklo_epi16(high, last_high),
                     _mm512_unpackhi_epi16(high, last_high)}};
}

ALWAYS_INLINE column add_column(column sums, const column *in, const quarter_constants *c, size_t x)
{
    UNROLLED
    for (size_t j = 0; j < MOST_PANELS; j++)
        sums.words[j] =
            add_quad_products(sums.words[j], in->words[j], c[j].weights[x], false, false);
    return sums;
}

ALWAYS_INLINE column begin_window(const column *in, const quarter_constants *c)
{
    return add_column((column){{c[0].initial, c[1].initial, c[2].initial, c[3].initial}}, in, c, 0);
}

/* Each input column is loaded once, and added to all the windows that hold it. */
ALWAYS_INLINE void convolve_row(const depthwise_block *b, const input_rows *in,
                                const quarter_constants *c, ptrdiff_t stride, rescaling how)
{
    const code_bounds bounds = load_bounds(b->rescalers[0]);
    ptrdiff_t x = b->left;
    column next = load_column(b, in, x++), sums = begin_window(&next, c), following = sums;
    if (stride == 1) {
        next = load_column(b, in, x++);
        sums = add_column(sums, &next, c, 1);
        following = begin_window(&next, c);
    }
    for (size_t at = 0; at < (size_t)b->columns * b->position_step; at += b->position_step) {
        if (stride == 2) {
            next = load_column(b, in, x++);
            sums = add_column(sums, &next, c, 1);
        }
        next = load_column(b, in, x++);
        column done = add_column(sums, &next, c, 2);
        UNROLLED
        for (size_t j = 0; j < MOST_PANELS; j++)
            done.words[j] = rescale_vector(done.words[j], &c[j].rescaler, how);
        const __m512i codes = pack_codes(done.words, &bounds);
        UNROLLED
        for (size_t half = 0; half < in->halves; half++)
            _mm512_mask_storeu_epi8((void *)(in->outs[half] + at), in->out_masks[half], codes);
        if (stride == 1)
            sums = add_column(following, &next, c, 1);
        following = begin_window(&next, c);
        if (stride == 2)
            sums = following;
    }
}

ALWAYS_INLINE void aim_half(const depthwise_block *b, ptrdiff_t row, size_t half, input_rows *in)
{
    const size_t skipped = half * HALF_BYTES;
    const __mmask64 used = row < b->rows ? first_bytes(b->lanes) << skipped : 0;
    in->outs[half] = (uintptr_t)b->out + (size_t)(row * b->columns) * b->position_step - skipped;
    in->out_masks[half] = used;
    UNROLLED
    for (ptrdiff_t k = 0; k < DIRECT_SIDE; k++) {
        const ptrdiff_t y = b->top + row * b->row_stride + k;
        const bool is_inside = y >= 0 && y < b->height;
        in->starts[half][k] = (uintptr_t)b->input - skipped +
                              (is_inside ? (size_t)(y * b->width) * b->position_step : 0);
        in->masks[half][k] = is_inside ? used : 0;
    }
}

ALWAYS_INLINE void convolve_rows(depthwise_block b, const quarter_constants *c, size_t halves,
                                 ptrdiff_t stride, rescaling how)
{
    input_rows in = {.padding = _mm512_set1_epi8((char)(b.padding ^ b.flip)),
                     .flip = _mm512_set1_epi8((char)b.flip),
                     .halves = halves};
    for (ptrdiff_t row = 0; row < b.rows; row += (ptrdiff_t)halves) {
        UNROLLED
        for (size_t half = 0; half < halves; half++)
            aim_half(&b, row + (ptrdiff_t)half, half, &in);
        convolve_row(&b, &in, c, stride, how);
    }
}

ALWAYS_INLINE void convolve_strided(const depthwise_block *b, const quarter_constants *c,
                                    rescaling how)
{
    if (b->lanes <= HALF_BYTES && b->column_stride == 1)
        convolve_rows(*b, c, 2, 1, how);
    else if (b->lanes <= HALF_BYTES)
        convolve_rows(*b, c, 2, 2, how);
    else if (b->column_stride == 1)
        convolve_rows(*b, c, 1, 1, how);
    else
        convolve_rows(*b, c, 1, 2, how);
}

static inline void convolve_block(const depthwise_block *b)
{
    quarter_constants constants[MOST_PANELS];
    load_constants(b, constants);
    const rescaling how = rescaling_of(b->rescalers, MOST_PANELS);
    if (how == BY_RATIO)
        convolve_strided(b, constants, BY_RATIO);
    else if (how == BY_MULTIPLIER)
        convolve_strided(b, constants, BY_MULTIPLIER);
    else
        convolve_strided(b, constants, BY_MULTIPLIER_AND_SIGN);
}

#else
static inline int32_t sum_window(const depthwise_block *b, ptrdiff_t top, ptrdiff_t left,
                                 size_t channel)
{
    const size_t panel = channel / LANES, lane = channel % LANES;
    const int8_t *weight =
        (const int8_t *)b->weights[panel] + lane * WORD_BYTES + quad_place(lane) % WORD_BYTES;
    uint32_t sum = (uint32_t)b->initial[panel][lane];
    for (ptrdiff_t y = top; y < top + DIRECT_SIDE; y++) {
        for (ptrdiff_t x = left; x < left + DIRECT_SIDE; x++, weight += LANES * WORD_BYTES) {
            const bool is_inside = y >= 0 && y < b->height && x >= 0 && x < b->width;
            const int value =
                is_inside
                    ? b->input[(size_t)(y * b->width + x) * b->position_step + channel] ^ b->flip
                    : b->padding;
            sum += (uint32_t)(value * *weight);
        }
    }
    return (int32_t)sum;
}

static inline void convolve_block(const depthwise_block *b)
{
    const rescaling how = rescaling_of(b->rescalers, MOST_PANELS);
    uint8_t *out = b->out;
    for (ptrdiff_t row = 0; row < b->rows; row++) {
        for (ptrdiff_t column = 0; column < b->columns; column++, out += b->position_step) {
            for (size_t i = 0; i < b->lanes; i++) {
                int32_t sum = sum_window(b, b->top + row * b->row_stride,
                                         b->left + column * b->column_stride, i);
                out[i] = code_of_lane(b->rescalers[i / LANES], i % LANES, sum, how);
            }
        }
    }
}
#endif
