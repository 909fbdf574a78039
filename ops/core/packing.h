/* Weights rearranged for a kernel. A model's plans differ by input shape, but share these. */
#pragma once

#include "ops/core/context.h"

/* Start from (packings){arena}. One thread at a time plans with it. */
typedef struct packings {
    arena *arena;
    struct packing *first;
} packings;

/* `size` bytes for `prepare` to pack `weights` into, or NULL. If `is_filled` comes back true, an
 * earlier plan has packed them; if not, fill them before anything that can fail. `layout` holds,
 * without padding, all else that the bytes depend on. */
void *packing_for(op_ctx *ctx, const tensor *weights, const void *layout, size_t layout_size,
                  size_t size, bool *is_filled);
