#include "api/codecs/chain.h"

#include <string.h>

enum { FIRST_ROOM = 1024, LARGEST_ROOM = 1 << 20, COPIED_BELOW = 4096, FIRST_PARTS = 4 };

static bool add_part(byte_chain *chain, const char *bytes, size_t size)
{
    chain->ends_in_room = false;
    if (chain->count == chain->capacity) {
        size_t capacity = chain->capacity > 0 ? 2 * chain->capacity : FIRST_PARTS;
        byte_span *parts = ctx_alloc(chain->ctx, capacity, sizeof *parts);
        if (!parts)
            return false;
        if (chain->count > 0)
            memcpy(parts, chain->parts, chain->count * sizeof *parts);
        chain->parts = parts;
        chain->capacity = capacity;
    }
    chain->parts[chain->count++] = (byte_span){bytes, size};
    chain->size += size;
    return true;
}

void chain_start_part(byte_chain *chain, const void *bytes, size_t size)
{
    if (!chain->room || size > (size_t)(chain->room_end - chain->room)) {
        size_t room = size + FIRST_ROOM + smaller(chain->size, LARGEST_ROOM);
        chain->ends_in_room = false;
        chain->room = ctx_alloc(chain->ctx, room, 1);
        if (!chain->room)
            return;
        chain->room_end = chain->room + room;
    }
    chain->ends_in_room = add_part(chain, memcpy(chain->room, bytes, size), size);
    chain->room += size;
}

void chain_text(byte_chain *chain, const char *text)
{
    chain_write(chain, text, strlen(text));
}

void chain_attach(byte_chain *chain, const void *bytes, size_t size)
{
    if (size < COPIED_BELOW)
        chain_write(chain, bytes, size);
    else
        add_part(chain, bytes, size);
}

char *chain_join(const byte_chain *chain)
{
    char *whole = ctx_check_memory(chain->ctx) ? ctx_alloc(chain->ctx, chain->size + 1, 1) : NULL;
    if (!whole)
        return NULL;
    char *at = whole;
    for (size_t i = 0; i < chain->count; at += chain->parts[i++].size)
        memcpy(at, chain->parts[i].bytes, chain->parts[i].size);
    *at = '\0';
    return whole;
}
