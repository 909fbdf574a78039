/* One run of a plan. */
#pragma once

#include "ops/graph/plan.h"

struct graph_result;

typedef struct run_observer {
    /* Called after each node of the main graph that is no constant, once `values` and `read` hold
     * its outputs. It may point `read` at other data of the same datatype and shape. */
    bool (*after_node)(struct run_observer *self, op_ctx *ctx, size_t node,
                       struct graph_result *result);
    /* Optional, called before such a node: true if it has put the node's outputs into `values`, so
     * that the node need not run. It is not called in a rewritten graph. */
    bool (*supplies)(struct run_observer *self, size_t node, struct graph_result *result);
} run_observer;

typedef struct {
    const tensor *inputs; /* one for each of the graph's */
    const bool *wanted;   /* by tensor. Only the nodes that lead to these run */
    bool keeps_all;       /* or else a tensor that is not wanted lends its memory to later ones */
    /* Optional, by tensor: a node that cannot run, or is random, is stepped over if each of its
     * outputs that is needed has data here. */
    const tensor *stand_ins;
    run_observer *observer; /* optional; without keeps_all it sees only a node's own tensors */
} run_request;

typedef struct graph_result {
    tensor *values;  /* by tensor: what its node gave, with valid data if it was wanted or kept */
    tensor *read;    /* by tensor: what later nodes read */
    bool *ran;       /* by node */
    bool *fell_back; /* by node: it ran as the reference, for lack of the arithmetic asked for */
    bool *stepped_over; /* by node: its outputs are the stand-ins, and it did not run */
} graph_result;

struct graph_session;

/* Runs on the state that earlier runs have left in a session, which must be open. */
bool graph_execute_in(op_ctx *ctx, struct graph_session *session, const graph_plan *plan,
                      const run_request *request, graph_result *result);

/* Runs from fresh state. */
bool graph_execute(op_ctx *ctx, const graph_plan *plan, const run_request *request,
                   graph_result *result);
