/* The part of each model that lies between the last pairs that agree and the first that does not.
 */
#pragma once

#include "ops/verify/pairing/pairs.h"

/* Nodes of one model that lead to one tensor. */
typedef struct {
    const model_side *side;
    const tensor *values; /* on which they ran */
    size_t end;           /* that tensor */
    size_t *nodes, count; /* in order; they start with any that only move a paired tensor */
    size_t layers;        /* how many of them start a layer */
} stretch;

/* One model, and what of it has no pair. */
typedef struct {
    const model_side *side;
    const tensor *values;
    const bool *is_paired;   /* by tensor */
    size_t *ends, end_count; /* unpaired layer ends on the way to an unpaired output, in order */
} unpaired_part;

/* `is_open` is by tensor, and true for the outputs to start from. */
bool find_unpaired(op_ctx *ctx, const model_side *side, const tensor *values, const bool *is_paired,
                   const bool *is_open, unpaired_part *part);

/* Lists those too that lead only to tensors with a pair. */
bool list_every_unpaired_end(op_ctx *ctx, unpaired_part *part);

bool find_stretch(op_ctx *ctx, const unpaired_part *part, size_t end, stretch *s);

/* The `position`th of its nodes that compute, and do not just move, pad or quantize; or NOWHERE. */
size_t computing_node(const stretch *s, size_t position);
size_t computing_count(const stretch *s);
