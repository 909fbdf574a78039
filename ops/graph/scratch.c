#include "ops/graph/scratch.h"

/* Pages of the room that no node reaches cost nothing. Small blocks are cheap from any source. */
enum { ROOM = 1 << 20, LENT_FROM = 48 << 10 };

void side_enter(op_ctx *ctx, side_arena *side)
{
    side->outer = ctx->arena;
    arena_init_within(&side->memory, side->outer);
    ctx->arena = &side->memory;
}

void side_leave(op_ctx *ctx, side_arena *side)
{
    ctx->arena = side->outer;
    if (side->outer->failure == ARENA_OK) {
        side->outer->failure = side->memory.failure;
        side->outer->refused_size = side->memory.refused_size;
    }
}

static void release_nested(void *nested)
{
    arena_release(nested);
}

arena *nested_arena(op_ctx *ctx)
{
    arena *nested = ctx_alloc(ctx, 1, sizeof *nested);
    if (!nested)
        return NULL;
    arena_init_within(nested, ctx->arena);
    arena_on_release(ctx->arena, release_nested, nested);
    return ctx_check_memory(ctx) ? nested : NULL;
}

static void *lend(block_source *self, size_t size)
{
    shared_scratch *s = (shared_scratch *)self;
    if (size < LENT_FROM || size > ROOM - s->used)
        return s->source->acquire(s->source, size);
    if (!s->room && !(s->room = s->source->acquire(s->source, ROOM)))
        return NULL;
    char *block = s->room + s->used;
    s->used += size + -size % ARENA_ALIGNMENT;
    return block;
}

/* An arena gives up its blocks in reverse order. */
static void take_back(block_source *self, void *block, size_t size)
{
    shared_scratch *s = (shared_scratch *)self;
    size_t offset = (uintptr_t)block - (uintptr_t)s->room;
    if (s->room && offset < ROOM)
        s->used = offset;
    else
        s->source->release(s->source, block, size);
}

void scratch_enter(op_ctx *ctx, shared_scratch *scratch)
{
    scratch->before = ctx->arena->top;
    scratch->lender = (block_source){lend, take_back};
    scratch->source = ctx->arena->source;
    ctx->arena->source = &scratch->lender;
}

void scratch_leave(op_ctx *ctx, shared_scratch *scratch)
{
    arena_rewind(ctx->arena, scratch->before);
    ctx->arena->source = scratch->source;
}

void scratch_release(shared_scratch *scratch)
{
    if (scratch->room)
        scratch->source->release(scratch->source, scratch->room, ROOM);
}
