/* Lets a large result outlive its arena without being copied. */
#pragma once

#include "ops/core/arena.h"

/* If these bytes are a whole block of `a`, whose source must be the heap, it returns that block,
 * which the caller must free(). Else NULL. Afterwards `a` may be released, but not rewound to an
 * earlier mark. */
void *arena_hand_over(arena *a, const void *data, size_t size);
