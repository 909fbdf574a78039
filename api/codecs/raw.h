/* A tensor's values as little-endian elements in row-major order. */
#pragma once

#include "api/codecs/chain.h"

/* Sets t->data for t's datatype and shape. It points into `bytes` if they are aligned. `label`
 * names them in errors. */
bool raw_read(op_ctx *ctx, byte_span bytes, const char *label, tensor *t);
