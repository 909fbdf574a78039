/* Shapes of elementwise operators. */
#pragma once

#include "ops/core/draft.h"

/* NumPy's rule. An unknown size takes the other side's unless that is 1; an unknown rank gives
 * one. On a clash it is false, with the two sizes in `clash`. */
bool broadcast_shapes(const shape *a, const shape *b, shape *result, int64_t clash[2]);

/* The shape under which a vector of `length` runs along `axis` of a tensor of `rank`. */
shape shape_along_axis(int rank, int axis, int64_t length);

/* For op_def.infer: the first output takes the first input's shape and bounds. */
bool infer_like_input(op_ctx *ctx, op_node *node);

/* For op_def.infer: the first output takes the broadcast of all present inputs. It has bounds if it
 * has an unknown size and every input with one has bounds. */
bool infer_broadcast(op_ctx *ctx, op_node *node);

/* For op_def.propose: gives the inputs shapes that broadcast, in every pattern. */
void propose_broadcast(op_draft *draft);
