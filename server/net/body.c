#include "server/net/body.h"

#include <string.h>

void body_init(request_body *body, block_source *source, size_t json_length)
{
    *body = (request_body){source, -json_length % ARENA_ALIGNMENT};
}

void body_release(request_body *body)
{
    if (body->block)
        body->source->release(body->source, body->block, body->offset + body->capacity);
    *body = (request_body){body->source, body->offset};
}

bool body_reserve(request_body *body, size_t capacity)
{
    if (capacity <= body->capacity)
        return true;
    request_body larger = *body;
    larger.capacity = capacity;
    larger.block = body->source->acquire(body->source, body->offset + capacity);
    if (!larger.block)
        return false;
    memcpy(larger.block + body->offset, body_bytes(body).bytes, body->size);
    body_release(body);
    *body = larger;
    return true;
}

bool body_append(request_body *body, const char *bytes, size_t size, size_t limit)
{
    size_t needed = body->size + size;
    if (needed > body->capacity && !body_reserve(body, needed < limit / 2 ? 2 * needed : limit))
        return false;
    memcpy(body->block + body->offset + body->size, bytes, size);
    body->size = needed;
    return true;
}

byte_span body_bytes(const request_body *body)
{
    return (byte_span){body->block ? body->block + body->offset : "", body->size};
}
