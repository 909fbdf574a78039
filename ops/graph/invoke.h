/* The session of one request: its variables, and the way from an operator into a subgraph. */
#pragma once

#include "ops/graph/plan.h"

/* The node that is executing, and so may call its subgraphs. */
typedef struct {
    const graph_node *node;
    const tensor *tensors; /* of its graph, for the subgraphs to capture */
    bool fell_back;        /* a node of a subgraph that it called did */
} call_site;

typedef struct graph_session {
    op_session lent; /* to the operators */
    const module_plan *plans;
    arena memory;
    held_tensor **states; /* by graph, then by its state; NULL until that graph has run */
    call_site *caller;
    double work;      /* of everything that has run in it, or is sure to */
    op_error failure; /* of the innermost subgraph that failed */
} graph_session;

/* Starts from fresh state, and becomes the context's session until it is closed. It must be closed
 * even if this fails. */
bool session_open(op_ctx *ctx, const graph_plan *plan, graph_session *session);
void session_close(op_ctx *ctx, graph_session *session);

/* Gives a state its value before the first step: zeros, or for INT8 codes the zero point, as in the
 * runtime. One that has no datatype stays left out. */
bool make_first_value(op_ctx *ctx, tensor *t);

/* Each takes the values of a run of `g`, by tensor: before it, and after it. */
bool session_load_states(op_ctx *ctx, const graph_session *session, const graph *g, tensor *values);
bool session_save_states(op_ctx *ctx, graph_session *session, const graph *g, const tensor *values);

/* Before `count` further runs of `g`: false if the request's time or work has run out. */
bool session_count_calls(op_ctx *ctx, graph_session *session, const graph *g, size_t count);

/* Refuses a subgraph that is not among the node's. */
bool check_calls(op_ctx *ctx, const graph_node *node, size_t subgraph);
