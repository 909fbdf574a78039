/* NumPy's .npy format, versions 1 to 3. As ml_dtypes saves them, BF16 is '<V2' and the narrow
 * datatypes are '<V1'. */
#pragma once

#include "api/codecs/chain.h"

bool npy_has_magic(byte_span file);

/* Sets t's datatype, shape and data, which may point into the file. Errors lie at t->path. '<V1'
 * does not tell which datatype it is, so it sets `is_untyped`. */
bool npy_read(op_ctx *ctx, byte_span file, tensor *t);

/* The values must outlive the chain. */
bool npy_write(byte_chain *out, const tensor *t);
