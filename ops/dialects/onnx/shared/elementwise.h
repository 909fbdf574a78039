/* What ONNX's elementwise operators have in common. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/plain_kernel.h"

/* For op_def.infer, where the declared tolerance is FP32's: they infer as infer_like_input and
 * infer_broadcast do, and fit the tolerance to the output's datatype. */
bool onnx_infer_inexact(op_ctx *ctx, op_node *node);
bool onnx_infer_inexact_broadcast(op_ctx *ctx, op_node *node);

/* Like the first, but it also checks the attribute `axis`. */
bool onnx_infer_along_axis(op_ctx *ctx, op_node *node);

/* For op_def.infer and op_def.propose of Max, Min, Sum and Mean, which broadcast from opset 8. */
bool onnx_infer_variadic(op_ctx *ctx, op_node *node);
void onnx_propose_variadic(op_draft *draft);

/* For op_def.propose: mostly positive values. */
void onnx_propose_positive(op_draft *draft);
