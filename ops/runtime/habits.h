/* The plan of a node on a device with habits: the base's plan, with steps before and after it. */
#pragma once

#include "ops/core/schema.h"

bool prepare_with_habits(op_ctx *ctx, const op_node *node, op_plan *plan);

/* Whether the node turns one tensor of 8-bit codes into another, element by element. `plan` is its
 * base's. */
bool is_8_bit_function(const op_node *node, const op_plan *plan);

/* A copy that shares no table with `arithmetics`. NULL on failure. */
op_arithmetic *arithmetics_copy(op_ctx *ctx, const op_arithmetic *arithmetics, size_t count);

/* For `works_in_floats`. The node must have quantized inputs and one output, each with one scale.
 */
bool prepare_in_floats(op_ctx *ctx, const op_node *node, op_plan *plan);

/* For `operands` and `results`, on a node whose first output is FP32. */
bool prepare_with_narrow_floats(op_ctx *ctx, const op_node *node, op_plan *plan);
