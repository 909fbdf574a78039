/* Operators whose output element depends on one element of each operand. */
#pragma once

#include "ops/families/broadcast.h"
#include "ops/kernels/row.h"

/* One quantized element, from its operands' codes. `position` is its flat index in the output. */
typedef int32_t code_formula(const void *args, const int32_t *codes, size_t position,
                             op_trace *trace);

typedef struct {
    const tensor *tensor; /* one of node->in, or a constant whose data outlives the plan */
    const shape *shape;   /* to broadcast under instead of its own, as from shape_along_axis */
    dtype lane;           /* what a `row` reads; its own datatype if left out */
} elementwise_operand;

/* Give `kernel`, `row` or `formula`; or a formula with a `row` that gives the same faster. */
typedef struct {
    /* For operands of one datatype. One that the kernel lacks is widened, and the result narrowed.
     */
    const row_kernel *kernel;
    dtype lane; /* with `kernel`: compute in this datatype */

    row_fn *row;
    const void *row_args; /* with `row`, if it differs from `args`; must outlive the plan */
    dtype result_lane;    /* what `row` writes; the output's datatype if left out */

    /* It also traces. One 8-bit operand with an 8-bit output becomes a table, unless... */
    code_formula *formula;
    bool position_matters;

    const void *args; /* these two come from ARGS(), and the plan keeps a copy */
    size_t args_size;
    elementwise_operand operands[MAX_OPERANDS]; /* the node's present inputs if left out */
} elementwise_spec;

#define ARGS(value) .args = &(value), .args_size = sizeof(value)

bool elementwise_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                      const elementwise_spec *spec);

/* The datatype in which `kernel` computes `type`: itself or the next wider; DT_NONE if none. */
dtype kernel_lane(const row_kernel *kernel, dtype type);

/* Which element of node->in[input] goes into element `index` of the output. SIZE_MAX if `plan` is
 * not from elementwise_plan, or that input is none of its operands. */
size_t elementwise_source(const op_plan *plan, size_t input, size_t index);

/* Whether the plan is elementwise and would give its output these bits, which are as many. */
bool elementwise_gives(op_ctx *ctx, const op_node *node, const op_plan *plan, const void *expected);

typedef bool input_check(op_ctx *ctx, const op_node *node);

/* Makes a finished plan run `check` on the inputs' values each time, before it executes. */
bool plan_with_check(op_ctx *ctx, op_plan *plan, input_check *check);
