/* A tensor's values as little-endian elements in row-major order. */
#pragma once

#include "api/codecs/chain.h"

/* Sets t->data for t's datatype and shape. It points into `bytes` if they are aligned. `label`
 * names them in errors. An element of fewer than 8 bits has a byte of its own. */
bool raw_read(op_ctx *ctx, byte_span bytes, const char *label, tensor *t);

/* The same, but such elements are packed. */
bool raw_read_packed(op_ctx *ctx, byte_span bytes, const char *label, tensor *t);

/* How many whole elements raw_read would find. */
size_t raw_count(byte_span bytes, dtype type);

/* What raw_read reads. Only for strings are they a copy, which may fail: see ctx_check_memory. */
byte_span raw_bytes(op_ctx *ctx, const tensor *t);
