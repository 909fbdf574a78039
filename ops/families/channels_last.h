/* Executing a plan on tensors of shape [batch, channels, spatial axes...] whose elements lie as if
 * the channels came last. Tiles read and write that order without transposing. No bit changes.
 *
 * Each family tells whether a plan is its own and can do this, and then makes the new plan, which
 * can only execute. */
#pragma once

#include "ops/core/schema.h"

/* Its first input and its output can each have either order. */
bool contraction_can_turn(const op_node *node, const op_plan *plan);
bool contraction_turn(op_ctx *ctx, const op_node *node, op_plan *plan, bool turns_input,
                      bool turns_output);

/* Its input and its output turn together. */
bool pool_can_turn(const op_node *node, const op_plan *plan);
bool pool_turn(op_ctx *ctx, const op_node *node, op_plan *plan);

/* Its output turns together with each input of the same shape. The other inputs stay. */
bool elementwise_can_turn(const op_node *node, const op_plan *plan);
bool elementwise_turn(op_ctx *ctx, const op_node *node, op_plan *plan);
