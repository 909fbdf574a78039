/* Output as a list of pieces, so that a tensor's bytes join a reply without being copied. */
#pragma once

#include <string.h>

#include "ops/core/byte_string.h"

/* Start from (byte_chain){ctx}. A write that finds no memory is dropped: see ctx_check_memory. */
typedef struct {
    op_ctx *ctx;
    byte_span *parts;
    size_t count, capacity;
    size_t size; /* of all parts */
    char *room, *room_end;
    bool ends_in_room; /* the last part ends where the room begins */
} byte_chain;

/* For chain_write alone. */
void chain_start_part(byte_chain *chain, const void *bytes, size_t size);

/* Inline, since most writes are of a few bytes and only lengthen the last part. */
static inline void chain_write(byte_chain *chain, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (!chain->ends_in_room || size > (size_t)(chain->room_end - chain->room)) {
        chain_start_part(chain, bytes, size);
        return;
    }
    memcpy(chain->room, bytes, size);
    chain->room += size;
    chain->parts[chain->count - 1].size += size;
    chain->size += size;
}

void chain_text(byte_chain *chain, const char *text);

/* Adds bytes that outlive the chain. Only short ones are copied. */
void chain_attach(byte_chain *chain, const void *bytes, size_t size);

/* The whole in one piece, followed by a NUL. NULL on failure. */
char *chain_join(const byte_chain *chain);
