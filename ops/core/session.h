/* What a model lends to its operators: its subgraphs, and the variables of one request. */
#pragma once

#include "ops/core/schema.h"

/* A place for a value that is replaced again and again. Start from all zeros, or from a `tensor`
 * whose data lies elsewhere and outlasts it. */
typedef struct {
    tensor tensor;
    void *storage;
    size_t capacity;
} held_tensor;

/* Copies `value` into the place. Its storage is reused, and at least doubles when it must grow, so
 * the context's arena gives up a few times the largest value in all. */
bool hold_tensor(op_ctx *ctx, held_tensor *held, const tensor *value);

/* A subgraph as `infer` sees it. The values that it takes from the graph around it are no inputs
 * here: the session passes those. */
typedef struct {
    size_t input_count, output_count;
    const tensor *inputs, *outputs; /* what is known of them; no promise */
    const size_t *passed_inputs; /* by output: the position of the input that it is, or SIZE_MAX */
} subgraph_outline;

typedef struct {
    const char *container, *name;
    held_tensor value; /* not present until it is first assigned */
} op_variable;

typedef struct op_session {
    const subgraph_outline *subgraphs; /* an attribute names one by its index */
    size_t subgraph_count;

    /* The rest serves `execute` alone. */

    /* Runs a subgraph on as many inputs as its outline has, and leaves its results in `outputs`,
     * which are other places than `inputs`. It checks the request's deadline and limits. */
    bool (*invoke)(op_ctx *ctx, size_t subgraph, const held_tensor *inputs, held_tensor *outputs);
    /* Set only while a run is recorded as one graph without loops. A value that is passed on keeps
     * its `origin` then. Of one that it makes itself, an operator tells through this that it is
     * what the operator `op` gives on `call`. An input without an origin counts as a constant. */
    bool (*record)(op_ctx *ctx, const char *op, const op_call *call, tensor *value);
    bool *was_called_once; /* by subgraph */
    arena *memory;         /* lasts as long as the session */
    op_variable *variables;
    size_t variable_count, variable_room;
    size_t *slots; /* a hash table of twice that room: 1 more than a variable's number, or 0 */
} op_session;

/* The subgraph that the attribute `name` holds the index of, if it has that many inputs and
 * outputs. NULL, with the error filled, if not. */
const subgraph_outline *session_subgraph(op_ctx *ctx, const char *name, int64_t index,
                                         size_t input_count, size_t output_count);

/* The number of the variable of that name, which is made if it is new. The names must last as long
 * as the session. */
bool session_declare(op_ctx *ctx, const char *container, const char *name, size_t *number);

/* NULL, with the error filled, unless `handle` holds one number, and a variable has that. */
op_variable *session_variable(op_ctx *ctx, const tensor *handle);

bool session_assign(op_ctx *ctx, op_variable *variable, const tensor *value);
