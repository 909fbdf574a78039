/* Finds strings or integers among the elements of a tensor, by a hash table. */
#pragma once

#include "ops/core/byte_string.h"
#include "ops/core/cancel.h"

typedef struct {
    tensor keys;  /* INT64 or BYTES */
    tensor slots; /* INT64: 1 more than the position of a key, or 0 */
} key_index;

/* Of equal keys, the first counts. The index points to the keys' values. */
bool key_index_build(op_ctx *ctx, const tensor *keys, key_index *index);

/* The bytes of a string or of an INT64. */
byte_span key_at(const tensor *keys, size_t position);

/* The position of that key, or SIZE_MAX. It is safe whatever numbers the slots hold. Keys can be
 * made to collide, so it may take long; it gives up once `pace` says so. */
size_t key_index_find(const key_index *index, byte_span key, pacer *pace);

/* How many different keys there are. */
size_t key_index_size(const key_index *index);
