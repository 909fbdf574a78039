/* FULLY_CONNECTED on FP32 input with INT4 weights that have a scale for each block of a row. */
#pragma once

#include "ops/dialects/tflite/shared/layer.h"

typedef struct {
    row_coder *coder;
    bool has_bf16_scales; /* the weights' scales are rounded to that first */
    float_range range;
} block_recipe;

bool plan_block_layer_under(op_ctx *ctx, const op_node *node, op_plan *plan,
                            const block_recipe *recipe);
