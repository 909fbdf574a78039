/* Copies in which each axis has a table of where its positions come from: gathering, mirrored
 * padding, nearest-neighbour resizing. */
#pragma once

#include "ops/core/schema.h"

typedef struct {
    shape from, to; /* of one rank, at least 1 */
    /* For each position of `to`, one of `from`. NULL leaves the axis as it is. */
    const int64_t *sources[MAX_RANK];
} remap;

/* For a result that is not empty. False if it was cancelled. */
bool remap_copy(op_ctx *ctx, const remap *map, size_t element_size, const void *from, void *to);

/* From the first input to the first output. The tables must outlive the plan. */
bool remap_plan(op_ctx *ctx, op_plan *plan, const remap *map);
