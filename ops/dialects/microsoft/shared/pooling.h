/* Means of codes, and windows as onnxruntime places them. */
#pragma once

#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/dialects/onnx/shared/pool.h"
#include "ops/families/axes.h"

/* The mean over `axes` of a unary QLinear operator's input: an integer sum, rescaled in FP32. */
bool code_mean_plan(op_ctx *ctx, const op_node *node, op_plan *plan, axis_set axes);

/* All axes but the batch and the channels. */
axis_set spatial_axes(int rank, bool has_channels_last);

/* These are for a node whose attributes start with onnx_pool_attrs. */
bool infer_pool_in_layout(op_ctx *ctx, op_node *node, bool has_channels_last);
bool pool_window_in_layout(op_ctx *ctx, const op_node *node, bool has_channels_last, window *w);

#define CROPPING_NOTE                                                                              \
    "Where a stride is longer than the window, SAME padding is negative and crops the input."
