/* Output as a list of pieces, so that a tensor's bytes join a reply without being copied. */
#pragma once

#include "ops/core/context.h"

typedef struct {
    const char *bytes;
    size_t size;
} byte_span;

/* Start from (byte_chain){ctx}. A write that finds no memory is dropped: see ctx_check_memory. */
typedef struct {
    op_ctx *ctx;
    byte_span *parts;
    size_t count, capacity;
    size_t size; /* of all parts */
    char *room, *room_end;
} byte_chain;

void chain_write(byte_chain *chain, const void *bytes, size_t size);
void chain_text(byte_chain *chain, const char *text);

/* Adds bytes that outlive the chain. Only short ones are copied. */
void chain_attach(byte_chain *chain, const void *bytes, size_t size);

/* The whole in one piece, followed by a NUL. NULL on failure. */
char *chain_join(const byte_chain *chain);
