/* The product of FP32 rows and constant weights that stay in codes, laid out for the kernel. It has
 * the bits of a contraction of the dequantized weights, and never holds all of those. */
#pragma once

#include "ops/dialects/microsoft/shared/packed_weights.h"

typedef struct {
    float zero_point, scale;
} block_coding;

typedef struct {
    packed_sizes sizes;
    size_t bits;
    const tensor *codes; /* [N, blocks, bytes in a block] */
    block_coding (*coding)(const op_node *node, size_t row, size_t block);
    const op_node *node; /* for `coding` */
} panel_source;

/* For a node whose inputs are the rows and an optional bias, and whose output is their product. */
bool code_panels_plan(op_ctx *ctx, op_plan *plan, const panel_source *source);
