/* NumPy's .npy format, versions 1 to 3. BF16 is '<V2', as ml_dtypes saves it. */
#pragma once

#include "api/codecs/chain.h"

bool npy_has_magic(byte_span file);

/* Sets t's datatype, shape and data, which may point into the file. Errors lie at t->path. */
bool npy_read(op_ctx *ctx, byte_span file, tensor *t);

/* The values must outlive the chain. */
void npy_write(byte_chain *out, const tensor *t);
