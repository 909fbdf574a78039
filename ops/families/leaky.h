/* Leaky units: the input on one side of zero, its product with a slope on the other. */
#pragma once

#include "ops/families/elementwise.h"
#include "ops/quant/rescale.h"

typedef enum { ZERO_PASSES, ZERO_IS_MULTIPLIED } zero_rule;

/* For tensors that are not quantized. */
bool leaky_plan(op_ctx *ctx, const op_node *node, op_plan *plan, double slope, zero_rule zero);

/* The slopes are the second input, broadcast under `slope_shape` unless that is NULL. Zero passes.
 */
bool prelu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const shape *slope_shape);

/* For quantized tensors: a rescaler for each sign of the centred code. */
bool two_slopes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler positive,
                     rescaler negative);

/* The same with the slopes' codes as the second input: a negative code is multiplied by its slope,
 * then rescaled. `negative` outlives the plan, and has an entry for each of the slopes' scales,
 * which run along the output's last axis. */
bool code_slopes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler positive,
                      const rescaler *negative);
