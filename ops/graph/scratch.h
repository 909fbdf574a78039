/* Memory that planning and running need only for a while. */
#pragma once

#include "ops/runtime/node.h"

/* Memory that can be given up although the context's own arena has grown meanwhile. */
typedef struct {
    arena memory;
    arena *outer;
} side_arena;

/* Until side_leave, the context allocates from `side->memory`. That stays valid afterwards, until
 * the caller releases it. */
void side_enter(op_ctx *ctx, side_arena *side);
void side_leave(op_ctx *ctx, side_arena *side);

/* An arena that shares the limit of the context's, and is released with it at the latest. NULL on
 * failure. */
arena *nested_arena(op_ctx *ctx);

/* One block for the scratch of all of a run's nodes. Each wants another size, so a source that
 * keeps blocks for reuse would otherwise end up holding one for every node. Start from all zeros.
 */
typedef struct {
    block_source lender;
    block_source *source; /* the arena's own */
    char *room;
    size_t used;
    arena_mark before;
} shared_scratch;

/* What the context allocates between these two does not outlast the second. */
void scratch_enter(op_ctx *ctx, shared_scratch *scratch);
void scratch_leave(op_ctx *ctx, shared_scratch *scratch);

void scratch_release(shared_scratch *scratch);
