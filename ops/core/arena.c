#include "ops/core/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "ops/core/handover.h"

enum { SMALL_ALIGNMENT = 16, ALIGNED_FROM = 256 };

/* A sanitizer sees only whole blocks, so under one each allocation gets its own. */
#ifdef OPSERVE_SANITIZED
enum { OWN_BLOCK_FROM = 0 };
#else
enum { OWN_BLOCK_FROM = ARENA_SHARED_BLOCK / 4 };
#endif

typedef struct arena_block {
    struct arena_block *previous;
    size_t size;
    void (*dispose)(void *object);
    void *object;
} arena_block;

static void *heap_acquire(block_source *self, size_t size)
{
    void *block;
    return posix_memalign(&block, ARENA_ALIGNMENT, size) == 0 ? block : NULL;
}

static void heap_release(block_source *self, void *block, size_t size)
{
    free(block);
}

static block_source heap = {heap_acquire, heap_release};

void arena_init(arena *a, block_source *source, size_t limit)
{
    *a = (arena){.source = source ? source : &heap, .limit = limit};
    a->lasting_source = a->source;
}

void arena_init_within(arena *a, arena *parent)
{
    arena_init(a, parent->source, parent->limit);
    a->payer = parent->payer ? parent->payer : parent;
}

void arena_rewind(arena *a, arena_mark mark)
{
    while (a->top.blocks != mark.blocks) {
        arena_block *block = a->top.blocks;
        a->top.blocks = block->previous;
        if (block->dispose)
            block->dispose(block->object);
        if (a->payer)
            a->payer->lent -= block->size;
        a->source->release(a->source, block, block->size);
    }
    a->top = mark;
}

/* The lasting blocks of an outermost arena, as an arena within it. */
static arena lasting_part(arena *whole)
{
    return (arena){whole->lasting_source, whole->limit, whole->lasting, .payer = whole};
}

void arena_release(arena *a)
{
    arena_rewind(a, (arena_mark){0});
    arena lasting = lasting_part(a);
    arena_rewind(&lasting, (arena_mark){0});
    a->lasting = lasting.top;
}

static char *refuse(arena *a, arena_failure failure, size_t size)
{
    if (a->failure == ARENA_OK) {
        a->failure = failure;
        a->refused_size = size;
    }
    return a->payer ? refuse(a->payer, failure, size) : NULL;
}

static char *add_block(arena *a, size_t payload)
{
    const arena *whole = a->payer ? a->payer : a;
    size_t size, total;
    if (__builtin_add_overflow(payload, ARENA_ALIGNMENT, &size) ||
        __builtin_add_overflow(whole->top.reserved + whole->lent, size, &total) ||
        total > whole->limit)
        return refuse(a, ARENA_PAST_LIMIT, payload);
    arena_block *block = a->source->acquire(a->source, size);
    if (!block)
        return refuse(a, ARENA_NO_MEMORY, payload);
    *block = (arena_block){a->top.blocks, size};
    a->top.blocks = block;
    a->top.reserved += size;
    if (a->payer)
        a->payer->lent += size;
    return (char *)block + ARENA_ALIGNMENT;
}

bool arena_on_release(arena *a, void (*dispose)(void *object), void *object)
{
    if (!add_block(a, 0)) {
        dispose(object);
        return false;
    }
    a->top.blocks->dispose = dispose;
    a->top.blocks->object = object;
    return true;
}

/* Kept out of line, so that the usual allocation saves no registers. */
__attribute__((noinline)) static void *start_shared_block(arena *a, size_t size)
{
    char *payload = add_block(a, ARENA_SHARED_BLOCK - ARENA_ALIGNMENT);
    if (payload) {
        a->top.cursor = payload + size;
        a->top.end = payload + ARENA_SHARED_BLOCK - ARENA_ALIGNMENT;
    }
    return payload;
}

void *arena_alloc(arena *a, size_t size)
{
    if (size + 1 > OWN_BLOCK_FROM || size == SIZE_MAX)
        return add_block(a, size);

    size_t alignment = size >= ALIGNED_FROM ? ARENA_ALIGNMENT : SMALL_ALIGNMENT;
    size_t gap = -(uintptr_t)a->top.cursor & (alignment - 1);
    if (!a->top.cursor || gap + size > (size_t)(a->top.end - a->top.cursor))
        return start_shared_block(a, size);
    char *memory = a->top.cursor + gap;
    a->top.cursor = memory + size;
    return memory;
}

void *arena_alloc_lasting(arena *a, size_t size)
{
    arena *whole = a->payer ? a->payer : a;
    arena lasting = lasting_part(whole);
    void *memory = arena_alloc(&lasting, size);
    whole->lasting = lasting.top;
    return memory ? memory : refuse(a, lasting.failure, size);
}

void *arena_hand_over(arena *a, const void *data, size_t size)
{
    for (arena_block **link = &a->top.blocks; *link; link = &(*link)->previous) {
        arena_block *block = *link;
        if ((char *)block + ARENA_ALIGNMENT == data && block->size - ARENA_ALIGNMENT == size) {
            *link = block->previous;
            return block;
        }
    }
    return NULL;
}
