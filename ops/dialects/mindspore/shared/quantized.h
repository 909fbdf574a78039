/* MindSpore Lite's quantized INT8 kernels. Its model format keeps scales as doubles, and each
 * kernel narrows them or not. */
#pragma once

#include "ops/families/elementwise.h"

/* Whether any tensor has quantization. Each plan below then requires it of all. */
bool mindspore_is_quantized(const op_node *node);

bool mindspore_quantized_add(op_ctx *ctx, const op_node *node, op_plan *plan, int activation);
bool mindspore_quantized_leaky(op_ctx *ctx, const op_node *node, op_plan *plan, float slope);

/* Refuses an activation that Lite has no such kernel for. */
bool mindspore_quantized_activation(op_ctx *ctx, const op_node *node, op_plan *plan, int activation,
                                    float alpha);
