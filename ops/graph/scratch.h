/* One block for the scratch of all of a run's nodes. Each wants another size, so a source that
 * keeps blocks for reuse would otherwise end up holding one for every node. */
#pragma once

#include "ops/runtime/node.h"

/* Start from all zeros. */
typedef struct {
    block_source lender;
    block_source *source; /* the arena's own */
    char *room;
    size_t used;
} shared_scratch;

/* node_execute. Outputs that it has to allocate do not outlast the call. */
bool execute_in_scratch(op_ctx *ctx, shared_scratch *scratch, op_node *node, const op_plan *plan);

void scratch_release(shared_scratch *scratch);
