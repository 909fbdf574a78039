/* A request's body, in one block, placed so that the tensor bytes after its JSON are aligned. */
#pragma once

#include "api/codecs/chain.h"

typedef struct {
    block_source *source;
    size_t offset; /* of the body in the block */
    char *block;
    size_t size, capacity;
} request_body;

void body_init(request_body *body, block_source *source, size_t json_length);

/* Each is false if there is no memory. A body of unknown length grows up to `limit`. */
bool body_reserve(request_body *body, size_t capacity);
bool body_append(request_body *body, const char *bytes, size_t size, size_t limit);

byte_span body_bytes(const request_body *body);
void body_release(request_body *body);
