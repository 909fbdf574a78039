/* The datatypes and arithmetic of luci-interpreter's layers with weights. */
#pragma once

#include "ops/dialects/tflite/shared/layer.h"

bool infer_circle_layer(op_ctx *ctx, op_node *node);
bool prepare_circle_layer(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_circle_layer(op_draft *draft);

#define CIRCLE_CONV_NOTES                                                                          \
    "Unlike TensorFlow Lite, UINT8 weights may have a scale and a zero point for each channel, "   \
    "INT16 input takes INT16 weights, and signed outputs start at -127 and -32767. "
