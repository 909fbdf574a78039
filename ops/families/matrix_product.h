/* Products of dense matrices in scratch memory, as steps of a larger operator. Each is a
 * contraction, so it has that family's speed and order of summation. */
#pragma once

#include "ops/families/contraction.h"

/* out[batch, row, column] = the sum over depth of left[batch, row, depth] * right[batch, depth,
 * column]. */
typedef struct {
    dtype lane; /* FP32, FP64 or INT64 */
    size_t batches, rows, depth, columns;
    bool transposes_right; /* it is [batch, column, depth] */
} matrix_sizes;

bool multiply_matrices(op_ctx *ctx, const op_node *node, const matrix_sizes *sizes,
                       const void *left, const void *right, void *out);

/* A product whose right operand is packed once, for many runs. */
typedef struct {
    op_plan plan;
    tensor left, right, out;
} matrix_product;

/* The right operand lies in `weights` from element `first` on, and its values must outlast the
 * product. They may be 16-bit floats if the lane is FP32. */
bool matrix_product_plan(op_ctx *ctx, const op_node *node, const matrix_sizes *sizes,
                         const tensor *weights, size_t first, matrix_product *p);

/* Like multiply_matrices, it gives its scratch memory back. */
bool matrix_product_run(op_ctx *ctx, const op_node *node, const matrix_product *p, const void *left,
                        void *out);
