#pragma once

#include <string.h>

#include "ops/core/context.h"

/* A list that started as NULL and grew only through this, with room for one item more. Its room is
 * a power of two, so the count tells when it is full. NULL on failure. */
static inline void *with_room_for_one(op_ctx *ctx, void *items, size_t count, size_t size)
{
    enum { FIRST_ROOM = 8 };
    if (!items)
        return ctx_alloc(ctx, FIRST_ROOM, size);
    if (count < FIRST_ROOM || (count & (count - 1)) != 0)
        return items;
    void *larger = ctx_alloc(ctx, 2 * count, size);
    return larger ? memcpy(larger, items, count * size) : NULL;
}
