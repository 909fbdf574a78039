/* Memory that is given up all at once. An arena serves one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Small allocations share blocks of one size. */
enum { ARENA_ALIGNMENT = 64, ARENA_SHARED_BLOCK = 32 << 10 };

/* Where arenas get their blocks. The server's source budgets and reuses them. */
typedef struct block_source {
    /* Aligned to ARENA_ALIGNMENT; NULL when there is no memory to be had just now. */
    void *(*acquire)(struct block_source *self, size_t size);
    void (*release)(struct block_source *self, void *block, size_t size);
} block_source;

typedef enum { ARENA_OK, ARENA_PAST_LIMIT, ARENA_NO_MEMORY } arena_failure;

typedef struct {
    struct arena_block *blocks;
    char *cursor, *end;
    size_t reserved;
} arena_mark;

typedef struct arena {
    block_source *source;
    size_t limit;
    arena_mark top;
    /* The first failure stays, so code that builds a document can check once, at its end. */
    arena_failure failure;
    size_t refused_size;
    struct arena *payer; /* the arena whose limit this one shares, or NULL */
    size_t lent;         /* what the arenas that share this one's limit hold */
    /* For arena_alloc_lasting. `source` may be exchanged for a while, and this one never is. */
    block_source *lasting_source;
    arena_mark lasting;
} arena;

/* A NULL source means the heap. */
void arena_init(arena *a, block_source *source, size_t limit);
void arena_release(arena *a);

/* An arena that is rewound and released on its own, but that counts against the limit of `parent`,
 * and whose failure is the parent's too. Release it before the parent, on the same thread. */
void arena_init_within(arena *a, arena *parent);

/* Uninitialized; not NULL for size 0. 256 bytes or more are aligned to ARENA_ALIGNMENT. */
void *arena_alloc(arena *a, size_t size);

/* The same, but no rewinding gives the memory up. It lasts until the outermost arena that `a` lies
 * within is released: that of the request, the plan or the model. */
void *arena_alloc_lasting(arena *a, size_t size);

/* Calls `dispose(object)` when the arena gives up this point. If that cannot be arranged, it calls
 * it at once and is false. */
bool arena_on_release(arena *a, void (*dispose)(void *object), void *object);

/* Gives up all that was allocated since `a->top` had the value `mark`. */
void arena_rewind(arena *a, arena_mark mark);
