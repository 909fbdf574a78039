/* One node of a graph as a use of its operator. */
#pragma once

#include "ops/graph/graph.h"

typedef enum {
    STEP_LATE, /* only a run tells its inputs' shapes, or values that its plan depends on */
    STEP_READY,
    STEP_FOLDED, /* its outputs are constants */
} step_kind;

typedef struct {
    step_kind kind;
    op_arithmetic arithmetic; /* the one asked for, unless `fell_back` to the reference */
    bool fell_back;
    op_node node; /* these two serve a ready step */
    op_plan plan;
    bool stays_unfolded; /* its runtime computes it in every run, even from constants */
} graph_step;

/* The version of its operator that a node runs; if there is none, the one that will say so. */
const op_def *node_version(const graph_node *node);

/* Node `index` as a call on `tensors`, which has an entry for each of the graph's. */
bool graph_call(op_ctx *ctx, const graph *g, size_t index, const tensor *tensors,
                const op_arithmetic *arithmetic, op_call *call);

/* Each works in the step's arithmetic, or falls back to the reference if the node lacks that. The
 * second infers too. */
bool step_infer(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step);
bool step_prepare(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step);

/* Whether `tensors` tell enough to infer the node. */
bool has_typed_inputs(const graph *g, const graph_node *node, const tensor *tensors);

typedef enum { KNOWS_TOO_LITTLE, KNOWS_SHAPES, KNOWS_VALUES } knowledge;

/* Whether `tensors` tell enough to prepare the node before a run, or even to execute it. */
knowledge knowledge_of(const graph_node *node, const tensor *tensors);

/* Copies a node's outputs to their places in `tensors`. */
void publish_outputs(const graph_node *own, const op_node *node, tensor *tensors);

/* A copy of the graph's tensors as the file declares them. NULL on failure. */
tensor *declared_tensors(op_ctx *ctx, const graph *g);

/* Makes the context's error name the node, and is false. */
bool blame_node(op_ctx *ctx, const graph *g, size_t index);

/* Gives `t` the datatype, shape and data of `value`. Its name and quantization stay the file's. */
static inline void take_value(tensor *t, const tensor *value)
{
    t->dtype = value->dtype;
    t->held = value->held;
    t->shape = value->shape;
    t->data = value->data;
}
