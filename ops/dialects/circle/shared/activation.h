/* ONE's fused activations, where they differ from TensorFlow Lite's. */
#pragma once

#include "ops/dialects/tflite/shared/tflite.h"

/* Refuses SIGN_BIT, as ONE does. */
bool require_circle_activation(op_ctx *ctx, int activation);

/* That, then fused_code_range without a signed datatype's lowest code. */
bool circle_fused_range(op_ctx *ctx, const op_node *node, int activation, code_range *range);
