/* NumPy's strings. All of an array's have one width, and zeros fill the end of shorter ones. */
#pragma once

#include "api/codecs/chain.h"

typedef struct {
    size_t width;    /* in bytes */
    bool is_unicode; /* a code point in four bytes, as in '<U5'; else bytes, as in '|S5' */
} npy_string_type;

/* False if `code`, a `descr` without its byte order, is of another kind. */
bool npy_string_type_of(byte_span code, npy_string_type *type);

/* Sets t->data for t's shape. Code points become UTF-8. */
bool npy_read_strings(op_ctx *ctx, npy_string_type type, bool is_big_endian, byte_span values,
                      tensor *t);

/* The values of an array of '|S' and `width`. Its bytes are NULL on failure. */
byte_span npy_padded_strings(op_ctx *ctx, const tensor *t, size_t *width);
