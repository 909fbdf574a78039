/* XNNPACK's layers with weights, in the parts that its versions and processors share. */
#pragma once

#include "ops/arithmetics/layer_windows.h"
#include "ops/arithmetics/xnnpack/delegate.h"

/* Whether every version's delegate can take a layer of this window, activation and datatypes. Each
 * has further conditions on the weights. Not for BATCH_MATMUL. */
bool xnnpack_takes_layer(const op_node *node);

bool has_int8_weights_off_zero(const op_node *node);

typedef struct {
    layer_rounding on_codes;
    row_coder *coder;         /* quantizes FP32 input under integer weights */
    bool codes_each_position; /* and does so for each row or pixel, not for a whole image */
} xnnpack_layer_rules;

/* Those of the older version, on x86-64. */
xnnpack_layer_rules xnnpack_usual_layer_rules(const op_node *node);

row_coding xnnpack_coding(float min, float max);

bool xnnpack_layer_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                        const xnnpack_layer_rules *rules);
