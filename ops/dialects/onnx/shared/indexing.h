/* Gathering and scattering by ONNX's two kinds of indices. A negative index counts from the end.
 * Each operator's first input is `data`, and its second `indices`. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/blocks.h"

enum { COMBINE_NONE, COMBINE_ADD, COMBINE_MUL, COMBINE_MAXIMUM, COMBINE_MINIMUM, COMBINE_MEAN };

/* One that an operator lacks is 0. */
typedef struct {
    int64_t axis, batch_dims;
    int reduction;
} indexing_attrs;

/* By elements: each index replaces its own coordinate on `axis`. */
bool check_element_indices(op_ctx *ctx, const op_node *node);
bool find_elements(op_ctx *ctx, const op_node *node, int64_t *places);
void draft_element_indices(op_draft *draft);

/* By rows: the last axis of `indices` holds the first coordinates of a slice, after `batch_dims`
 * axes that the two tensors share. This gives the shape of all those slices together. */
bool infer_slices(op_ctx *ctx, const op_node *node, shape *slices);
size_t slice_elements(const op_node *node);
bool find_slices(op_ctx *ctx, const op_node *node, int64_t *places);
void draft_row_indices(op_draft *draft, int batch_dims);

/* For the scatters, whose third input is `updates`. */
bool check_updates(op_ctx *ctx, const op_node *node, const shape *wanted);
bool onnx_scatter_plan(op_ctx *ctx, const op_node *node, op_plan *plan, size_t length,
                       block_finder *find);

/* The functions of ScatterElements, and of Scatter, which it replaced. */
bool infer_scatter_elements(op_ctx *ctx, op_node *node);
bool prepare_scatter_elements(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_scatter_elements(op_draft *draft);
