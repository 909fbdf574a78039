/* Operators that combine any number of inputs, from left to right, with broadcasting. */
#pragma once

#include "ops/families/elementwise.h"

typedef struct {
    const row_kernel *kernel; /* of two operands; FP16 and BF16 are rounded once, at the end */
    bool averages;            /* floats only: the result is divided by the number of inputs */
} fold_spec;

bool fold_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const fold_spec *spec);
