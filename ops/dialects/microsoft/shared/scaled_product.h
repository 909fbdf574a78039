/* A matrix product of codes whose result is FP32:
 *
 *     sum of (a - a_zero_point) * (b - b_zero_point), times (a_scale * b_scale), plus a bias.
 *
 * A's scale and zero point are often found from its values on each run, so the plan depends on
 * neither: it sums a * (b - b_zero_point), and takes off what A's zero point added to that. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/pipeline.h"

/* The zero points and the bias may be NO_VALUE, or not present. B's zero point must be constant.
 * It, the bias and either scale may have one value for each column. */
typedef struct {
    pipe_value a, a_scale, a_zero_point;
    pipe_value b, b_scale, b_zero_point;
    pipe_value bias;
} scaled_operands;

/* Adds the stages that fill `result`, which has the product's shape. */
void pipeline_scaled_product(pipeline *p, const scaled_operands *operands, pipe_value result);

/* Adds a stage that quantizes `reals` as DynamicQuantizeLinear does, and sets A's three values. */
void pipeline_quantize_input(pipeline *p, pipe_value reals, scaled_operands *operands);

/* Adds the stage that turns INT32 `sums`, less `excess`, into FP32. `excess` and `bias` may be
 * NO_VALUE. */
void pipeline_scale_sums(pipeline *p, pipe_value sums, pipe_value excess, pipe_value scale,
                         pipe_value bias, pipe_value result);

/* Adds a stage that multiplies two scales, and returns their product. */
pipe_value pipeline_multiply_scales(pipeline *p, pipe_value first, pipe_value second);

/* For op_def.infer of a product of input 0 and the weights. */
bool infer_scaled_product(op_ctx *ctx, op_node *node, const integer_ports *ports);

/* For op_def.propose of the same. Input 0 may be FP32, and is then drawn as such. */
void draft_scaled_product(op_draft *draft, const integer_ports *ports);

#define SCALED_PRODUCT_NOTES                                                                       \
    "The integer sum is exact. It is multiplied by the product of the scales, and the bias is "    \
    "added, each step in FP32. " SUMS_ONLY_NOTES
