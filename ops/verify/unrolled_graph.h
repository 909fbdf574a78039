/* For unroll.c: the graph that it writes, node by node. A tensor's `origin` is 1 more than its
 * index in that graph, or 0 if it has none yet. */
#pragma once

#include "ops/verify/unroll.h"

typedef struct {
    op_ctx *ctx;
    arena *lasting; /* for what the finished graph points to */
    arena *passing; /* for the lists below, while they grow */
    graph_tensor *tensors;
    size_t *source_tensors;
    size_t tensor_count, tensor_room;
    graph_node *nodes;
    node_moment *moments;
    op_arithmetic *arithmetics;
    size_t node_count, node_room;
} graph_writer;

/* Zeroed memory from another arena than the context's. NULL on failure. */
void *alloc_from(op_ctx *ctx, arena *memory, size_t count, size_t size);
void *copy_into(op_ctx *ctx, arena *memory, const void *bytes, size_t size);

static inline size_t index_of_value(const tensor *value)
{
    return value->origin > 0 ? value->origin - 1 : NOWHERE;
}

/* Adds a tensor as the file declares it, and makes it the origin of `value`. If that has values,
 * the tensor takes their datatype and shape. `number` is the module's for it, or NOWHERE. */
bool write_tensor(graph_writer *w, const graph_tensor *declared, size_t number, tensor *value);

/* Gives a value that has no origin a constant for one. */
bool write_constant(graph_writer *w, tensor *value);

/* Adds a copy of `node`, on the origins of `values`, which go by the tensors of the node's graph.
 */
bool write_node(graph_writer *w, const graph_node *node, node_moment moment,
                const op_arithmetic *arithmetic, const tensor *values);

/* Adds a link for the node `caller`: the operator `op` on `call`, which writes the origin of
 * `output`. */
bool write_link(graph_writer *w, const graph_node *caller, node_moment moment, const char *op,
                const op_call *call, const tensor *output);

/* Completes `run`, which has its `by_graph`. `source` is the main graph. */
bool finish_graph(graph_writer *w, const graph *source, unrolled_run *run);
