/* The datatypes and arithmetic of TensorFlow Lite's layers with weights. */
#pragma once

#include "ops/dialects/tflite/shared/layer_shapes.h"

bool infer_tflite_layer(op_ctx *ctx, op_node *node, layer_kind kind);
bool prepare_tflite_layer(op_ctx *ctx, const op_node *node, op_plan *plan, layer_kind kind);
void propose_tflite_layer(op_draft *draft, layer_kind kind);

/* Defines infer, prepare and propose from a dialect's three functions of these forms. */
#define LAYER_HOOKS(dialect, kind)                                                                 \
    static bool infer(op_ctx *ctx, op_node *node)                                                  \
    {                                                                                              \
        return infer_##dialect##_layer(ctx, node, kind);                                           \
    }                                                                                              \
    static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)                           \
    {                                                                                              \
        return prepare_##dialect##_layer(ctx, node, plan, kind);                                   \
    }                                                                                              \
    static void propose(op_draft *draft)                                                           \
    {                                                                                              \
        propose_##dialect##_layer(draft, kind);                                                    \
    }

/* The entries of op_def.types for input and output, filter and bias. */
#define LAYER_TYPES(inputs, filters)                                                               \
    [TYPE_T] = {.accepted = ON_F32 | (inputs), .quantized = (inputs)},                             \
    [TYPE_U] = {.accepted = ON_F32 | (filters), .quantized = (filters)},                           \
    [TYPE_V] = {.accepted = ON_F32 | ON_I32 | ON_I64}

#define TFLITE_LAYER_NOTES                                                                         \
    "INT16 input takes INT8 weights; its 64-bit sum is rounded once, by a 16-bit multiplier. "     \
    "The bias's scale is not checked. " SUM_NOTES

/* These three serve ONE too. */

/* Refuses a filter or a bias of other datatypes than these. */
bool check_layer_types(op_ctx *ctx, const op_node *node, layer_kind kind, dtype filter,
                       dtype_set bias);

bool require_symmetric_filter(op_ctx *ctx, const tensor *filter);

typedef struct {
    ratio_precision precision;
    rounding_mode rounding;
    size_t rounded_channels; /* only so many follow `rounding`; the rest have ROUND_DOUBLE */
    bool sums_in_64_bits;    /* with ROUND_DOUBLE, these are rounded as in quant/wide.h */
    size_t tail;             /* the last outputs, which have ROUND_DOUBLE too; for one scale only */
    bool has_xnnpack_range;
    bool omits_lowest_code; /* the output is clamped to -127 or -32767 */
} layer_arithmetic;

bool plan_layer(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                const layer_arithmetic *how);
