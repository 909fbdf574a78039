/* FULLY_CONNECTED with weights in the format SHUFFLED4x16INT8. */
#pragma once

#include "ops/dialects/tflite/shared/layer.h"

static inline bool has_shuffled_weights(const op_node *node)
{
    return ((const layer_attrs *)node->attrs)->weights_format != 0;
}

/* In place of the usual inference. */
bool infer_shuffled_layer(op_ctx *ctx, op_node *node);

typedef enum { SHUFFLED_REFERENCE, SHUFFLED_OPTIMIZED } shuffled_kernel;

bool plan_shuffled_layer(op_ctx *ctx, const op_node *node, op_plan *plan, shuffled_kernel kernel);

void draft_shuffled_layer(op_draft *draft);
