/* Softmax of floats. */
#pragma once

#include "ops/families/axes.h"

typedef struct {
    axis_set axes; /* neighbours */
    float beta;
    bool is_logarithm;
} softmax_spec;

bool softmax_plan(op_ctx *ctx, const op_node *node, op_plan *plan, softmax_spec spec);
