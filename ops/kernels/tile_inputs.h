/* Bringing inputs and weights into the forms that tiles read. */
#pragma once

#include "ops/kernels/tiles.h"

/* A copy of rows * columns elements, whose columns are adjacent at the destination. */
typedef struct {
    void *to;
    const void *from;
    size_t rows, columns;
    size_t to_row_step, from_row_step, from_column_step;
} block_copy;

typedef struct {
    void (*copy_words)(const block_copy *b);

    /* These three read bytes whose columns are adjacent. The first stores byte ^ flip, and may work
     * in place. The others store (byte ^ flip) - zero_point, the byte being unsigned. */
    void (*flip_bytes)(const block_copy *b, uint8_t flip);
    void (*centre_as_shorts)(const block_copy *b, uint8_t flip, int32_t zero_point);
    void (*centre_as_words)(const block_copy *b, uint8_t flip, int32_t zero_point);
    /* As flip_bytes, but it fills whole panels, with each lane's byte at its quad_place. */
    void (*flip_into_quads)(const block_copy *b, uint8_t flip);

    /* Adds up all the terms that each row of an integer tile reads. */
    void (*total_rows)(const tile *t, tile_form form, quad_kind quads, uint32_t *totals);
    /* Adds weights[word][lane][term] to totals[lane], for the forms with quads. */
    void (*total_lanes)(const int8_t *weights, size_t words, size_t lanes, uint32_t *totals);
} tile_input_kernels;

DECLARE_KERNEL(tile_input_kernels, tile_inputs);
