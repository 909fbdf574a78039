/* Operators that keep some slices along the optional attribute `axis`, or else some elements. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"

typedef struct {
    shape shape; /* the first input's, or flat */
    int axis;
    size_t outer, count, inner; /* it as [outer, count, inner] */
} sliced;

/* Only its shape and axis mean anything while the input's sizes are unknown. */
bool read_slices(op_ctx *ctx, const op_node *node, sliced *s);

/* Sizes, allocates and fills the first output with the slices in `kept`. */
bool keep_slices(op_ctx *ctx, const op_node *node, const sliced *s, const size_t *kept,
                 size_t count);

/* For op_def.propose: sets `axis` or leaves it out, and gives how many slices there are. */
int64_t draft_slices(op_draft *draft);
