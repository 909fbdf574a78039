/* A call of a model, turned into a call of its unrolled run: see ops/verify/unroll.h. A tensor of
 * the file then has a value for each step, and one of a subgraph for each turn too. The case's keys
 * `step` and `turn` choose among them. */
#pragma once

#include "api/models/call.h"
#include "ops/verify/unroll.h"

/* What `step` and `turn` may be besides a number. */
#define UNSTATED SIZE_MAX
#define EVERY_TURN (SIZE_MAX - 1)

typedef struct {
    model_call whole; /* as the case states it */
    unrolled_run run;
    size_t step, turn;
} unrolling;

/* Makes `call` a call of the unrolled run, which lists every value of the tensors that it listed,
 * and mentions none. NULL on failure. */
const unrolling *unroll_call(api_ctx *api, const api_case *c, model_call *call);

static inline bool is_in_subgraph(const unrolling *u, size_t number)
{
    return number >= u->whole.graph->tensor_count;
}

/* Some values of one tensor of the file: a row for each step, and a column for each turn. */
typedef struct {
    size_t *tensors; /* of the unrolled graph; NOWHERE where the tensor's graph did not run */
    size_t rows, columns;
} value_grid;

/* `number` is the catalog's. A step that is UNSTATED means every one, and such a turn the last. */
bool select_values(op_ctx *ctx, const unrolling *u, size_t number, size_t step, size_t turn,
                   value_grid *grid);

/* After a run of `call`: the values of a tensor that the case chose, as one tensor. That has a
 * leading axis for steps unless one was chosen, and one for turns if all were. It has no data if
 * the tensor's graph did not run each time. */
bool gather_values(op_ctx *ctx, const unrolling *u, const model_call *call, size_t number,
                   tensor *gathered);

/* Has `call` mention each value that the case's tensors hold. A tensor whose graph never ran is
 * added to the list `ignored`. */
bool split_dump(op_ctx *ctx, const unrolling *u, model_call *call, json_t *ignored);
