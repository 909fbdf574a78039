/* Runs of one model under several arithmetics. A node runs once for all of them that have the same
 * kernel for it and that agree on its inputs. */
#pragma once

#include "ops/graph/execute.h"

typedef struct {
    const graph *graph;
    const arithmetic_def *const *waiting; /* those still to run, ending with NULL */
    op_ctx keeper;                        /* its arena outlasts each run */
    struct node_record **records;         /* by node */
} shared_runs;

/* The caller may rewind the context's arena between runs, to any point after this call. */
bool shared_runs_start(op_ctx *ctx, const graph *g, shared_runs *runs);

/* Lets later runs draw on a finished one, which has kept all its tensors and outlasts them.
 * `arithmetics` is by node. */
bool shared_runs_add(shared_runs *runs, const graph_plan *plan, const op_arithmetic *arithmetics,
                     const graph_result *result);

/* graph_execute, for a plan that has `arithmetic` at every node and a request without an observer.
 */
bool shared_runs_execute(op_ctx *ctx, shared_runs *runs, const graph_plan *plan,
                         const arithmetic_def *arithmetic, const run_request *request,
                         graph_result *result);

/* For run_observer.supplies: takes a node's outputs from a run of the same plan that kept all, if
 * the node read the same values there. */
bool supply_from_run(const graph *g, const graph_result *earlier, size_t index,
                     graph_result *result);
