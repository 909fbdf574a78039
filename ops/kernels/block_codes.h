/* Numbers that are quantized in blocks, each with a scale of its own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/per_isa.h"

enum { PANEL_COLUMNS = 32 };

/* That many columns of weights, each (code - zero point) * scale. */
typedef struct {
    size_t depth, block_size, bits;
    /* [words, PANEL_COLUMNS]. Each has a column's next codes, from the low bits up. */
    const uint32_t *words;
    const float *zero_points, *scales; /* [blocks, PANEL_COLUMNS] */
} code_panel;

typedef struct {
    const float *in; /* [rows, the panel's depth] */
    size_t rows;
    float *sums;    /* [rows, PANEL_COLUMNS] */
    float *scratch; /* [the panel's depth, PANEL_COLUMNS] */
} panel_rows;

typedef struct {
    /* Sums in order of depth, by one fused multiply-add a term, as families/contraction.h does. */
    void (*multiply)(const code_panel *panel, const panel_rows *rows);
    /* (code - zero_point) * scale for `count` codes of 2, 4 or 8 bits, which lie in bytes from the
     * low bits up. */
    void (*dequantize)(const uint8_t *codes, size_t bits, size_t count, float zero_point,
                       float scale, float *out);
    /* Rounds each value to a whole number of steps, of which the largest magnitude has 127. */
    void (*round_to_bytes)(const float *in, size_t count, float *out);
} block_code_kernels;

DECLARE_KERNEL(block_code_kernels, block_codes);
