/* Sums, products and changes of scale on codes. The zero points are the node's inputs'. */
#pragma once

#include "ops/families/formula.h"
#include "ops/quant/rescale.h"

/* output(inputs[0](a * 2^left_shift) + inputs[1](b * 2^left_shift)), on centred codes. */
typedef struct {
    int left_shift; /* at most 20 for 8-bit codes, and 15 for wider ones */
    rescaler inputs[2], output;
    bool subtracts;
    bool squares; /* the sum, before the last rescaling */
    code_range range;
    /* Within these, `block_inputs` rescale the inputs, and the result wraps to 16 bits. */
    vector_blocks blocks;
    rescaler block_inputs[2];
} code_sum;

/* The usual rescalers: each input goes to twice the larger scale, with double rounding. */
code_sum code_sum_for(const op_arithmetic *arithmetic, int left_shift, double first_scale,
                      double second_scale, double output_scale);

bool code_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const code_sum *sum);

/* Within the blocks, the zero point is added in 16 bits, and wraps. */
typedef struct {
    vector_blocks blocks;
    bool saturates_first; /* to 16 bits, before that */
} code_wrapping;

/* output(a * b), on centred codes. */
bool code_product_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler output,
                       code_range range, code_wrapping wrapping);

typedef struct {
    rescaler output;
    code_range range;
    bool takes_magnitude;
    vector_blocks blocks; /* within these, `block_output` serves */
    rescaler block_output;
} code_rescale;

bool code_rescale_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const code_rescale *spec);
