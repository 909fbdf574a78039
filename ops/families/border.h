/* Leaving out a node that pads the input of a convolution, which then pads by itself. */
#pragma once

#include "ops/core/schema.h"

/* An input, placed within a larger tensor whose other elements are all alike. */
typedef struct {
    const shape *inner;
    const int64_t *before; /* by axis */
    const void *filler;    /* one element */
} border;

/* False unless all that the plan does is to put a border round its first input. */
bool strided_border(const op_node *node, const op_plan *plan, border *b);

/* Whether the plan is a contraction that can take its first input without that border, and give the
 * same bits. The second function makes that plan, which can only execute. */
bool contraction_can_absorb(const op_node *node, const op_plan *plan, const border *b);
bool contraction_absorb(op_ctx *ctx, const op_node *node, op_plan *plan, const border *b);
