/* A graph as the runtimes of its nodes' arithmetics change it before they run it. */
#pragma once

#include "ops/graph/infer.h"
#include "ops/graph/step.h"

typedef struct {
    const graph *graph;
    const tensor *tensors;            /* as the planner has them, with data on the constants */
    const op_arithmetic *arithmetics; /* by node of the module */
    const module_outline *outline;    /* for the inputs that the file declares */
    const bool *exposed;              /* optional, by tensor: outputs beyond the graph's own */
} rewrite_request;

typedef struct {
    /* NULL if nothing changed. Its tensors start with those of the file's graph. */
    const graph *graph;
    graph_step *steps;   /* by its node: late steps, with their arithmetics */
    const bool *is_kept; /* by tensor of the file's graph: the runtime has such a tensor */
} rewritten_graph;

/* Whether any of `count` arithmetics has a `rewrite`. */
bool any_rewrites(const op_arithmetic *arithmetics, size_t count);

/* The result comes from `ctx`, and all else from `passing`. The error is left in `ctx`. */
bool rewrite_graph(op_ctx *ctx, op_ctx *passing, const rewrite_request *request,
                   rewritten_graph *result);
