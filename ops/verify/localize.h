/* Where in a model a user's tensors first go wrong. */
#pragma once

#include "ops/graph/execute.h"
#include "ops/verify/diagnose.h"

typedef struct {
    size_t node, output, tensor; /* `output` is the tensor's place among the node's */
    tensor_comparison overall;   /* against the model run from its inputs */
    tensor_comparison own;       /* against the node run on the user's own tensors */
    size_t holds;                /* the tensor whose bytes it has instead of its own, or NOWHERE */
} judged_tensor;

typedef struct {
    judged_tensor *tensors; /* in the order of their nodes */
    size_t count;
    const judged_tensor *first_mismatch; /* NULL if all match */
    graph_result on_own_inputs;
} localization;

/* `given` has an entry for each tensor of the graph, with data for those to judge, each of which a
 * node writes. `reference` is a run that kept all tensors and reached these. A NULL `tolerance`
 * means the default. `also` may mark more tensors that the run on the user's own must reach. */
bool localize(op_ctx *ctx, const graph_plan *plan, const tensor *inputs,
              const graph_result *reference, const tensor *given, const op_tolerance *tolerance,
              const bool *also, localization *result);

/* Runs one node alone, on the tensors that it read in `result`. */
bool rerun_node(op_ctx *ctx, const graph_plan *plan, const graph_result *result, size_t index,
                op_run *run);

/* The nodes between the tensors that were given and `judged`, the nearest last: a mismatch may have
 * begun in any of them. NULL on failure. */
size_t *unchecked_nodes(op_ctx *ctx, const graph_plan *plan, const tensor *given,
                        const judged_tensor *judged, size_t *count);
