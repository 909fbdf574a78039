#pragma once

#include "ops/core/claim.h"

/* Its layers take more datatypes of weights than TensorFlow Lite's. */
bool litert_infer_layer(op_ctx *ctx, op_node *node);

/* The reference FULLY_CONNECTED, which rounds the FP64 product of the sum and the ratio. */
bool litert_fully_connected_plan(op_ctx *ctx, const op_node *node, op_plan *plan);
