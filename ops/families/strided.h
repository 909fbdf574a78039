/* The one strided copy: it fills a box of a dense tensor from elements at even steps. */
#pragma once

#include "ops/core/schema.h"

/* Output element origin + c, for c within `extent`, is source element offset + Σ c[i] * steps[i].
 * Offsets and steps wrap, so a step backwards is (size_t)-n. */
typedef struct {
    size_t output, input;
    const void *constant; /* the source in place of an input; must outlive the plan */
    shape extent;
    int64_t origin[MAX_RANK];
    size_t offset, steps[MAX_RANK];
} strided_move;

/* All of a dense source of this shape, in order. */
strided_move move_whole(const shape *s);

/* Axis i of the result is axis order[i] of the source. */
strided_move move_permuted(const shape *source, const int order[MAX_RANK]);

/* NumPy's broadcasting, for shapes that allow it. */
strided_move move_broadcast(const shape *source, const shape *result);

/* Performs one move into `to`, which has the shape `whole`. False if it was cancelled. */
bool strided_copy(op_ctx *ctx, const strided_move *move, size_t element_size, const void *from,
                  const shape *whole, void *to);

/* A plan whose moves cover the outputs. It keeps a copy of them. */
bool strided_plan(op_ctx *ctx, op_plan *plan, const strided_move *moves, size_t count);

/* For the state of such a plan: the move that fills element `index` of the first output, and which
 * element of its source it takes. */
const strided_move *strided_source(const op_node *node, const void *state, size_t index,
                                   size_t *source_index);

/* For op_def.prepare: the first input's elements in their order, under the output's shape. */
bool prepare_plain_copy(op_ctx *ctx, const op_node *node, op_plan *plan);

/* Ends the trace of an operator that takes element `index` of `source` as it is. */
void trace_copy(op_trace *trace, const tensor *source, size_t index);
