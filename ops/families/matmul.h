/* Matrix products by NumPy's rules: leading axes broadcast, and a vector counts as a matrix. */
#pragma once

#include "ops/families/convolution.h"

typedef struct {
    size_t left_port, right_port;
    bool transposes_left, transposes_right; /* their last two axes */
} matmul;

/* Sets the output's shape, the work and the tolerance. `bias` may be NULL. */
bool matmul_infer(op_ctx *ctx, op_node *node, const matmul *m, const tensor *bias);

contraction matmul_contraction(const op_node *node, const matmul *m);

/* One product of these sizes, whatever the tensors' shapes. */
contraction matrix_contraction(const matmul *m, int64_t rows, int64_t depth, int64_t columns);

/* For op_def.propose: gives both operands shapes of ranks within these, and returns the depth. */
int64_t draft_matmul(op_draft *draft, const matmul *m, int min_rank, int max_rank);
