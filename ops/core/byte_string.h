/* The elements of BYTES tensors.
 *
 * An element is a pointer to a string that never changes, and all zeros is the empty string. So
 * whatever moves elements of 8 bytes moves strings too. The strings lie in lasting memory, which
 * outlives every tensor that could point to them.
 *
 * Nothing else may give such an element its bits, nor show them: not a file, a draw or a cast. */
#pragma once

#include "ops/core/context.h"

typedef struct {
    const char *bytes;
    size_t size;
} byte_span;

/* Below, at or above 0, by unsigned bytes, which for UTF-8 is by code points. */
int span_order(byte_span a, byte_span b);

/* A NUL follows the string, which may also hold some. */
byte_span element_string(const void *data, size_t index);

static inline byte_span tensor_string(const tensor *t, size_t index)
{
    return element_string(t->data, index);
}

/* Makes the element a new string, whose `size` bytes the caller must then write. NULL on failure.
 */
char *element_new_string(op_ctx *ctx, void *data, size_t index, size_t size);

/* Makes the element a copy of `text`. */
bool element_set_string(op_ctx *ctx, void *data, size_t index, byte_span text);

/* The sum of the strings' sizes. SIZE_MAX stands for anything larger. */
size_t total_string_size(const tensor *t);

/* Whether two tensors of one datatype have as many elements, with the same bits or strings. */
bool have_same_elements(const tensor *a, const tensor *b);
