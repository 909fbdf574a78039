/* Numbers that are quantized in blocks, each with a scale of its own. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/per_isa.h"

typedef struct {
    /* (code - zero_point) * scale for `count` codes of 2, 4 or 8 bits, which lie in bytes from the
     * low bits up. */
    void (*dequantize)(const uint8_t *codes, size_t bits, size_t count, float zero_point,
                       float scale, float *out);
    /* Rounds each value to a whole number of steps, of which the largest magnitude has 127. */
    void (*round_to_bytes)(const float *in, size_t count, float *out);
} block_code_kernels;

DECLARE_KERNEL(block_code_kernels, block_codes);
