/* TensorFlow Lite's three quantized softmaxes, along the last axis: 8-bit codes in fixed point or,
 * if `is_optimized`, in FP32; and INT16 codes through two tables. */
#pragma once

#include "ops/dialects/tflite/shared/builds.h"
#include "ops/families/lanes.h"

bool softmax_codes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, float beta,
                        bool is_optimized);
