/* Faster ways to the codes that a quantized formula gives. The formula itself still traces. */
#pragma once

#include "ops/families/elementwise.h"
#include "ops/kernels/estimate.h"
#include "ops/quant/codes.h"

/* Where a framework's vector loop ran: on the whole blocks of each run of elements. */
typedef struct {
    size_t run, size; /* a size of 0 means nowhere */
} vector_blocks;

static inline bool in_vector_block(vector_blocks blocks, size_t position)
{
    return blocks.size > 0 && blocks.run >= blocks.size &&
           position % blocks.run < blocks.run - blocks.run % blocks.size;
}

/* elementwise_plan for a formula on the node's inputs. If they have 16 bits between them and the
 * output is large, a table of all results runs in its place. */
bool formula_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const elementwise_spec *spec);

/* A real expression of kernels/estimate.h, in codes. Before the zero point is added, the formula
 * must give the integer nearest to it wherever it is more than `margin` from a tie. */
typedef struct {
    double factors[2], offset, centres[2], outward;
    double margin;
    double reach; /* bounds the terms whose FP32 rounding errors matter */
} code_estimate;

/* Fills all but the exact function. False if the estimate would seldom settle an element. */
bool estimate_args_for(const code_estimate *estimate, const code_range *range, estimate_args *args);

/* formula_plan for two inputs, with `kernel` in front of the formula where that pays. */
bool estimated_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const elementwise_spec *spec,
                    const row_kernel *kernel, const code_estimate *estimate,
                    const code_range *range);
