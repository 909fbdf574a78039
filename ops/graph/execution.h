/* The state of one run, for the files that carry it out. */
#pragma once

#include "ops/graph/buffers.h"
#include "ops/graph/execute.h"
#include "ops/graph/scratch.h"

typedef struct {
    op_ctx *ctx;
    struct graph_session *session;
    const graph_plan *plan;
    const run_request *request;
    graph_result *result;
    bool *is_needed;      /* by tensor: it is wanted, or leads to one that is */
    bool *executes;       /* by node: it is needed, and the plan does not hold what it gives */
    size_t *last_reader;  /* by tensor; NOWHERE if no node that executes reads it */
    size_t *replacements; /* by node: what it reads in place of its first input, or NOWHERE */
    bool *is_turned;      /* by tensor: its channels lie last. NULL if none do */
    buffer_pool buffers;
    shared_scratch scratch;
} execution;

/* Whether the run may do as it likes with the tensors that are not wanted. */
static inline bool hides_tensors(const execution *e)
{
    return !e->request->keeps_all && !e->request->observer;
}

/* The tensor that a node reads in this run. */
static inline size_t input_of(const execution *e, size_t index, size_t position)
{
    return position == 0 && e->replacements[index] != NOWHERE
               ? e->replacements[index]
               : e->plan->graph->nodes[index].inputs[position];
}

/* borders.c */

/* Leaves out the nodes that only pad a convolution's input, and sets `replacements`. */
void absorb_borders(execution *e);

/* Fits a ready step's plan to its replacement, if it has one. */
bool fit_to_border(const execution *e, size_t index, op_plan *plan);

/* layouts.c */

/* Sets `is_turned` for the tensors that pass unseen from convolutions to convolutions. */
bool choose_layouts(execution *e);

/* Fits a ready step's plan to the layouts of its tensors. */
bool fit_to_layouts(const execution *e, size_t index, op_plan *plan);

/* chains.c */

/* The last node of the chain of elementwise nodes from `first` on; `first` if there is no chain. */
size_t chain_end(const execution *e, size_t first);

/* Reserves buffers for the outputs that outlast the chain. */
void rehearse_chain(execution *e, size_t first, size_t last);
bool run_chain(execution *e, size_t first, size_t last);
