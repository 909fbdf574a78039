/* Elementwise nodes that take turns on each piece of their outputs, while that is in the
 * first-level cache. What only the chain reads is never stored whole. */
#pragma once

#include "ops/core/schema.h"
#include "ops/families/sweep.h"

enum { MOST_LINKS = 16 };

/* A whole tensor's data or, if that is NULL, a slot: room for one piece. */
typedef struct {
    void *data;
    size_t slot; /* below MOST_LINKS */
} chain_value;

typedef struct {
    const sweep *sweep;
    size_t operand_count;
    chain_value operands[MAX_OPERANDS], out;
} chain_link;

/* Whether the plan can be a link. */
bool is_elementwise_plan(const op_plan *plan);

/* `inputs` has an entry for each of the node's. */
chain_link elementwise_link(const op_plan *plan, const chain_value *inputs, chain_value out);

/* Every link's output has `elements`. It may replace a value whose elements are as many and as
 * wide, if no later link reads that. */
bool chain_run(op_ctx *ctx, const chain_link *links, size_t count, size_t elements);
