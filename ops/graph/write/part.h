/* Some of a model's nodes, or the model with other outputs, as a file in the model's format. */
#pragma once

#include "ops/core/byte_string.h"
#include "ops/graph/graph.h"
#include "ops/graph/write/nodes.h"

typedef struct {
    const graph *graph; /* the main one */
    bool *nodes;        /* by node: whether the part has it */
    size_t node_count;
    size_t *inputs, *outputs; /* tensors; `outputs` has room for all of the graph's */
    size_t input_count, output_count;
} model_part;

/* By node: whether it gives the same whatever the inputs, as one that dequantizes weights does.
 * NULL on failure. */
bool *constant_nodes(op_ctx *ctx, const graph *g);

/* By node: whether opserve has it, and all that it reads from. NULL on failure. */
bool *runnable_nodes(op_ctx *ctx, const graph *g);

/* All nodes, with the model's own inputs and outputs. */
bool whole_model(op_ctx *ctx, const graph *g, model_part *part);

/* The `chosen` nodes, and the constant ones that they read. The outputs are what the rest of the
 * model takes from them. */
bool part_of_nodes(op_ctx *ctx, const graph *g, const bool *chosen, model_part *part);

/* Nodes `first` to `last`, both included. */
bool part_of_range(op_ctx *ctx, const graph *g, size_t first, size_t last, model_part *part);

/* Whether a runtime can hand the tensor out. It cannot a handle, or a variable's inner values. */
bool can_be_output(const graph *g, size_t tensor_index);

/* Adds each tensor that a node of the part writes, unless `skipped`, which may be NULL, marks that
 * node. */
bool expose_tensors(op_ctx *ctx, const bool *skipped, model_part *part);

/* `file` is the model's own. `values` is NULL, or has by tensor what a run gave: the result's
 * inputs and outputs then have those, and they tell the ranks that the file leaves open. */
bool write_part(op_ctx *ctx, byte_span file, const model_part *part, const tensor *values,
                written_model *model);
