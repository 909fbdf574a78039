#include "ops/graph/buffers.h"

#include <string.h>

typedef struct loan {
    buffer *buffer;
    bool is_returned;
} loan;

bool pool_start(op_ctx *ctx, buffer_pool *pool, size_t tensor_count)
{
    *pool = (buffer_pool){.buffers = ctx_alloc(ctx, tensor_count, sizeof(buffer)),
                          .loans = ctx_zeroed(ctx, tensor_count, sizeof(loan)),
                          .is_rehearsing = true};
    return pool->buffers && pool->loans;
}

/* The smallest that will do, or else the largest; of equals, the one most recently in cache. */
static bool suits_better(const buffer *candidate, const buffer *best, size_t size)
{
    if (best->size < size)
        return candidate->size >= best->size;
    return candidate->size >= size && candidate->size <= best->size;
}

static buffer *choose(buffer_pool *pool, size_t size)
{
    size_t best = 0;
    for (size_t i = 1; i < pool->spare_count; i++)
        best = suits_better(pool->spare[i], pool->spare[best], size) ? i : best;
    if (pool->spare_count == 0 || (!pool->is_rehearsing && pool->spare[best]->size < size)) {
        pool->buffers[pool->count] = (buffer){NULL, size, pool->is_rehearsing};
        return &pool->buffers[pool->count++];
    }
    buffer *chosen = pool->spare[best];
    memmove(&pool->spare[best], &pool->spare[best + 1],
            (--pool->spare_count - best) * sizeof(buffer *));
    chosen->size = chosen->size > size ? chosen->size : size;
    return chosen;
}

void pool_reserve(buffer_pool *pool, size_t tensor_index, size_t size)
{
    pool->loans[tensor_index] = (loan){choose(pool, size)};
}

bool pool_hand_over(buffer_pool *pool, size_t from_tensor, size_t to_tensor)
{
    loan *old = &pool->loans[from_tensor];
    if (!old->buffer || old->is_returned)
        return false;
    old->is_returned = true;
    pool->loans[to_tensor] = (loan){old->buffer};
    return true;
}

void pool_end_rehearsal(buffer_pool *pool)
{
    pool->is_rehearsing = false;
    pool->spare_count = 0;
}

void *pool_take(op_ctx *ctx, buffer_pool *pool, size_t tensor_index, size_t size)
{
    if (!pool->loans[tensor_index].buffer)
        pool_reserve(pool, tensor_index, size);
    buffer *b = pool->loans[tensor_index].buffer;
    b->bytes = b->bytes ? b->bytes : ctx_alloc(ctx, b->size, 1);
    return b->bytes;
}

void pool_give_back(buffer_pool *pool, size_t tensor_index)
{
    loan *l = &pool->loans[tensor_index];
    if (!l->buffer || l->is_returned || l->buffer->is_rehearsed != pool->is_rehearsing)
        return;
    l->is_returned = true;
    if (pool->spare_count < MAX_SPARE_BUFFERS)
        pool->spare[pool->spare_count++] = l->buffer;
}
