/* LiteRT's kernels for FP16 and BF16. Most compute in FP32 and round once, as the reference's plans
 * do for those datatypes. */
#pragma once

#include "ops/core/claim.h"

/* Refuses FP16 where XNNPACK would take the node, since it has kernels of its own. */
bool require_builtin_halves(op_ctx *ctx, const op_node *node);

/* That and the operator's own `infer`, with a tolerance that suits those datatypes. */
bool infer_with_halves(op_ctx *ctx, op_node *node);

/* These round after each step of their formulas. */
bool prepare_product_of_halves(op_ctx *ctx, const op_node *node, op_plan *plan);
bool prepare_gelu_of_halves(op_ctx *ctx, const op_node *node, op_plan *plan);
