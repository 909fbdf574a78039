/* Where the optimized kernels, XNNPACK, LiteRT and TFLite Micro part from the reference. */
#pragma once

#include "ops/dialects/tflite/shared/tflite.h"
#include "ops/families/quantized.h"

static inline bool follows(const op_node *node, arithmetic_id id)
{
    return node->arithmetic.id == id;
}

/* A node that XNNPACK declines runs on the optimized kernels. */
static inline bool follows_optimized(const op_node *node)
{
    return follows(node, ARITHMETIC_OPTIMIZED) || follows(node, ARITHMETIC_XNNPACK);
}

/* For the ratios that TensorFlow Lite 2.19 evaluates in FP32, and its successors in FP64. */
static inline ratio_precision usual_precision(const op_node *node)
{
    return follows(node, ARITHMETIC_LITERT) || follows(node, ARITHMETIC_MICRO) ? RATIO_DOUBLE
                                                                               : RATIO_FLOAT;
}

/* require_symmetric_int16, for an operator in which TFLite Micro takes any zero point. */
static inline bool require_symmetric_outside_micro(op_ctx *ctx, const op_node *node)
{
    return follows(node, ARITHMETIC_MICRO) || require_symmetric_int16(ctx, node);
}

/* Whether XNNPACK is wanted, and can take the node's ranks, datatype and fused activation. */
bool is_for_xnnpack(const op_node *node, int activation);

/* Whether XNNPACK makes the first input the second operand, as it is the same all along a row. */
bool xnnpack_swaps(const op_node *node);

/* fused_code_range as XNNPACK rounds it: to even, with the zero point already added. */
code_range xnnpack_code_range(const op_node *node, int activation);

/* XNNPACK's 8-bit multiplier: the ratio in 256ths. */
rescaler xnnpack_rescaler(const op_node *node, float ratio);

/* Blocks of `size` within the runs that the optimized kernels make of a broadcast, and whether
 * each run repeats one element of an input. A pattern with no such runs has a size of 0. */
vector_blocks broadcast_blocks(const op_node *node, size_t size, bool *repeats_one);
