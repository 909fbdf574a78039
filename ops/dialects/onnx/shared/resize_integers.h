/* Linear interpolation of integers. ONNX does not say how it rounds, but onnxruntime's quantizer
 * writes it, so these are onnxruntime's steps. */
#pragma once

#include "ops/dialects/onnx/shared/resize.h"

/* Where in the input `position` of the output lies. */
typedef float resize_coordinate(const void *args, int axis, int64_t position);

/* Refuses what onnxruntime has no such kernel for. The output is not empty. */
bool integer_resize_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const resized_axis *axes,
                         resize_coordinate *coordinate, const void *args);
