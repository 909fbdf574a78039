/* What the Gelus have in common: input 0 and, if they have one, a bias along its last axis. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/pipeline.h"
#include "ops/kernels/activation.h"

bool infer_gelu(op_ctx *ctx, op_node *node);
bool gelu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel);
void propose_gelu(op_draft *draft);

/* It admits onnxruntime's absolute error in the negative tail. */
#define GELU_TOLERANCE WITHIN(1e-6, 1e-6)
