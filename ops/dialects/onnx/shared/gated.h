/* Gated linear units: gate(A) * B, for A and B of one shape. */
#pragma once

#include "ops/dialects/onnx/shared/elementwise.h"

bool onnx_infer_gated(op_ctx *ctx, op_node *node);
bool onnx_gated_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *gate,
                     real_args args);
void onnx_propose_gated(op_draft *draft);
