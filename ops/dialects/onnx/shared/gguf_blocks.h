/* The blocks of quantized weights that GGUF files hold. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t elements, bytes;
    /* Element `i` of a block. NULL for the formats that index a large codebook. */
    float (*decode)(const uint8_t *block, size_t i);
} gguf_format;

/* ONNX's names, ending with NULL, and the formats in the same order. */
extern const char *const gguf_format_names[];
extern const gguf_format gguf_formats[];
