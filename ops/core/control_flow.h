/* What operators that call subgraphs have in common. Each has the traits CALLS_SUBGRAPHS. */
#pragma once

#include "ops/core/schema.h"
#include "ops/core/session.h"

enum {
    CALLS_SUBGRAPHS = OP_USES_SESSION | OP_SIZES_OUTPUTS,
    /* For the port of the values that go into a subgraph, or come out of one. */
    PORT_PASSES_VALUES = PORT_VARIADIC | PORT_MIXES_TYPES | PORT_OPTIONAL,
};

#define ON_EVERY_VALUE (ON_ALL | ON_NARROW | ON_CONTAINERS | ON_COMPOUND)

/* How many inputs the node passes to a subgraph, from position `first` on. */
size_t passed_count(const op_node *node, size_t first);

/* Refuses a node that leaves one of those out. */
bool require_passed_inputs(op_ctx *ctx, const op_node *node, size_t first);

/* Those inputs in places for op_session.invoke, after `before` empty ones. NULL on failure. */
held_tensor *pass_inputs(op_ctx *ctx, const op_node *node, size_t first, size_t before);

/* Makes a loop's results its next inputs, and frees the old inputs' places for the next results. */
void swap_places(held_tensor *inputs, held_tensor *results, size_t count);

/* Gives `out` what is known of a value that may be `a` or `b`. */
void infer_either(tensor *out, const tensor *a, const tensor *b);

/* Refuses a value that is not one BOOL. `role` names it, as in "the condition". */
bool read_condition(op_ctx *ctx, const tensor *t, const char *role, bool *holds);

/* Gives an output the value of a subgraph's result. */
void set_result(tensor *out, const held_tensor *result);

/* The attributes of an operator whose first input chooses one of two subgraphs, and whose other
 * inputs go to that one. They are the first two that it declares. */
typedef struct {
    int64_t when_true, when_false;
} branch_attrs;

bool infer_branch(op_ctx *ctx, op_node *node);
bool prepare_branch(op_ctx *ctx, const op_node *node, op_plan *plan);
