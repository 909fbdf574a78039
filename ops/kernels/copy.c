#include "ops/kernels/copy.h"

#include <string.h>

#include "ops/kernels/row.h"
#include "ops/kernels/simd/transpose.h"
#include "ops/kernels/tile_inputs.h"

/* Colour images change layout more often than anything else, and are too narrow for tiles. */
enum { COLOURS = 3 };

/* Staging for tiles transposes words in whole 512-bit vectors. */
#ifdef KERNELS_AVX512
enum { HAS_WIDER_SQUARES = true };
#else
enum { HAS_WIDER_SQUARES = false };
#endif

/* These are inlined so that `size`, and any step that the caller has fixed, become constants. */
ALWAYS_INLINE void one_by_one(copy_plane p, ptrdiff_t size)
{
    char *restrict to = p.to;
    const char *restrict from = p.from;
    for (ptrdiff_t r = 0; r < p.rows; r++)
        for (ptrdiff_t c = 0; c < p.columns; c++)
            memcpy(to + (r * p.to_row + c * p.to_column) * size,
                   from + (r * p.from_row + c * p.from_column) * size, (size_t)size);
}

/* For a plane at least one tile high and wide. The last tiles overlap their neighbours. */
ALWAYS_INLINE void by_tiles(copy_plane p, ptrdiff_t size)
{
    const ptrdiff_t side = SIMD_TILE((size_t)size);
    for (ptrdiff_t column = 0; column < p.columns; column += side) {
        ptrdiff_t c = column + side <= p.columns ? column : p.columns - side;
        for (ptrdiff_t line = 0; line < p.rows; line += side) {
            ptrdiff_t r = line + side <= p.rows ? line : p.rows - side;
            simd_transpose_tile((char *)p.to + (r * p.to_row + c) * size, p.to_row * size,
                                (const char *)p.from + (r + c * p.from_column) * size,
                                p.from_column * size, (size_t)size);
        }
    }
}

ALWAYS_INLINE void transposed(copy_plane p, ptrdiff_t size)
{
    const ptrdiff_t side = SIMD_TILE((size_t)size);
    if (size == WORD_BYTES && HAS_WIDER_SQUARES && p.rows >= LANES && p.columns >= LANES &&
        p.to_row > 0 && p.from_column > 1)
        ISA_NAME(tile_inputs)
            .copy_words(&(block_copy){p.to, p.from, (size_t)p.rows, (size_t)p.columns,
                                      (size_t)p.to_row, 1, (size_t)p.from_column});
    else if (side > 0 && p.rows >= side && p.columns >= side)
        by_tiles(p, size);
    else if (p.columns == COLOURS && p.to_row == COLOURS)
        one_by_one((copy_plane){p.to, p.from, p.rows, COLOURS, COLOURS, 1, 1, p.from_column}, size);
    else if (p.rows == COLOURS && p.from_column == COLOURS)
        one_by_one((copy_plane){p.to, p.from, p.columns, COLOURS, 1, p.to_row, COLOURS, 1}, size);
    else
        one_by_one(p, size);
}

ALWAYS_INLINE void any_plane(copy_plane p, ptrdiff_t size)
{
    if (p.to_column == 1 && p.from_column == 1)
        for (ptrdiff_t r = 0; r < p.rows; r++)
            memcpy((char *)p.to + r * p.to_row * size, (const char *)p.from + r * p.from_row * size,
                   (size_t)(p.columns * size));
    else if (p.to_column == 1 && p.from_column == 0)
        one_by_one((copy_plane){p.to, p.from, p.rows, p.columns, p.to_row, 1, p.from_row, 0}, size);
    else if (p.to_column == 1 && p.from_row == 1)
        transposed(p, size);
    else
        one_by_one(p, size);
}

#define PLANE(suffix, T, Wrap, unused)                                                             \
    static void plane_##suffix(const copy_plane *p)                                                \
    {                                                                                              \
        any_plane(*p, sizeof(T));                                                                  \
    }
EACH_UNSIGNED(PLANE, )

ALWAYS_INLINE void pick_blocks(char *to, const char *from, const int64_t *sources, size_t count,
                               size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + (size_t)sources[i] * size, size);
}

static void pick(char *to, const char *from, const int64_t *sources, size_t count, size_t size)
{
    if (size == 1)
        pick_blocks(to, from, sources, count, 1);
    else if (size == 4)
        pick_blocks(to, from, sources, count, 4);
    else
        pick_blocks(to, from, sources, count, size);
}

const copy_kernels ISA_NAME(copy) = {
    .plane = {[1] = plane_u8, [2] = plane_u16, [4] = plane_u32, [8] = plane_u64},
    .pick = pick,
};
