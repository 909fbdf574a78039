/* A module made ready for inputs of certain shapes. Threads can run one plan at once. */
#pragma once

#include <pthread.h>

#include "ops/core/packing.h"
#include "ops/graph/infer.h"
#include "ops/graph/step.h"

typedef struct {
    const tensor *inputs;             /* one for each of the graph's; their values are not read */
    const op_arithmetic *arithmetics; /* one for each node of the module */
    const bool *wanted; /* by tensor. A run may want others, but then prepares their nodes itself */
    size_t most_variants; /* how many shapes a late step remembers its preparation for */
    /* For a plan that threads share: the weights that the model's plans have in common, and the
     * lock that guards those and this plan's memory. The caller holds it while the plan is made. */
    packings *model_packings;
    pthread_mutex_t *lock;
    /* Optional, by tensor: those that were made outputs of the model before a runtime got it, which
     * keeps that from fusing them away. Merely wanting a tensor changes no result. */
    const bool *exposed;
} plan_request;

typedef struct graph_plan {
    const graph *graph;
    tensor *tensors; /* with data if they are constants that the plan keeps */
    graph_step *steps;
    _Atomic(struct step_variant *) *variants; /* by node: see ops/graph/late.h */
    const bool *wanted;
    struct module_plan *module;
    /* If an arithmetic has rewritten the graph, this is the plan that runs. Each of `steps` then
     * tells only its arithmetic, and whether it is folded. */
    const struct graph_plan *rewritten;
    const bool *is_kept; /* with it, by tensor: the runtime has not fused it away */
} graph_plan;

/* What the plans of a module's graphs share. */
typedef struct module_plan {
    graph_plan *graphs;           /* by graph */
    const node_refusal *refusals; /* by node of the module; NULL if there are none */
    arena *memory;
    packings packed;
    pthread_mutex_t *lock; /* may be NULL */
    size_t most_variants;
} module_plan;

/* The plan of the main graph `g`. It takes the context's arena for itself: runs add to that, so
 * nothing else may rewind it. A node that is refused fails only the runs that need it. NULL on
 * failure. */
const graph_plan *graph_compile(op_ctx *ctx, const graph *g, const plan_request *request);

/* Why node `index` cannot run in this plan, or NULL. */
const char *plan_refusal(const graph_plan *plan, size_t index);

/* Whether the runtime has this tensor at all. A run that wants another gets what the file's node
 * makes of the runtime's tensors. */
static inline bool plan_keeps_tensor(const graph_plan *plan, size_t index)
{
    return !plan->rewritten || plan->is_kept[index];
}
