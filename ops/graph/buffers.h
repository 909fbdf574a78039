/* Buffers that a run's tensors take turns in. A rehearsal first assigns the tensors whose sizes are
 * known, letting a buffer grow where that saves another. */
#pragma once

#include "ops/core/context.h"

/* Free buffers beyond this many are forgotten, so that looking for one stays quick. */
enum { MAX_SPARE_BUFFERS = 64 };

typedef struct {
    void *bytes;
    size_t size;
    bool is_rehearsed; /* then its turns are fixed, and no other tensor may take it */
} buffer;

typedef struct {
    buffer *buffers;
    size_t count;
    struct loan *loans; /* by tensor */
    buffer *spare[MAX_SPARE_BUFFERS];
    size_t spare_count;
    bool is_rehearsing;
} buffer_pool;

bool pool_start(op_ctx *ctx, buffer_pool *pool, size_t tensor_count);
void pool_reserve(buffer_pool *pool, size_t tensor_index, size_t size);

/* In the rehearsal, gives a tensor the buffer of one that is read no more. False if that has none.
 */
bool pool_hand_over(buffer_pool *pool, size_t from_tensor, size_t to_tensor);
void pool_end_rehearsal(buffer_pool *pool);

/* NULL on failure. */
void *pool_take(op_ctx *ctx, buffer_pool *pool, size_t tensor_index, size_t size);

/* Does nothing for a tensor that holds no buffer. */
void pool_give_back(buffer_pool *pool, size_t tensor_index);
