/* NumPy's .npz format: a zip archive of .npy files, stored or deflated. */
#pragma once

#include "api/codecs/chain.h"
#include "api/context.h"

bool npz_has_magic(byte_span file);

/* Gives each tensor its name, datatype, shape and data. Errors lie at `path`. */
bool npz_read(api_ctx *api, byte_span file, const char *path, tensor **tensors, size_t *count);

/* Stored, as np.savez does it. The names must differ. */
bool npz_write(byte_chain *out, const tensor *tensors, size_t count);
