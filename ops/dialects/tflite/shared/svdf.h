/* SVDF: each filter keeps a memory of its last few feature values, and weighs them over time. */
#pragma once

#include "ops/dialects/tflite/shared/weight_product.h"

typedef struct {
    int64_t rank;
    int fused_activation_function;
    bool asymmetric_quantize_inputs;
} svdf_attrs;

enum { SVDF_INPUT, SVDF_FEATURE, SVDF_TIME, SVDF_BIAS, SVDF_STATE };

/* Leaves the datatypes to the caller. */
bool infer_svdf_shapes(op_ctx *ctx, op_node *node);

/* How the kernels for integer input treat the state. */
typedef struct {
    int32_t zero_point;
    bool clamps_to_int16; /* and not to its datatype, so that an INT8 state wraps */
} svdf_state_rules;

bool svdf_plan(op_ctx *ctx, const op_node *node, op_plan *plan, svdf_state_rules rules);
