/* What the elementwise operators of TensorFlow Lite and ONE have in common. */
#pragma once

#include "ops/dialects/tflite/shared/draft_scales.h"
#include "ops/dialects/tflite/shared/tflite.h"
#include "ops/families/operands.h"
#include "ops/families/plain_kernel.h"
#include "ops/families/quantized.h"

#define UNARY_OPERATOR                                                                             \
    .inputs = PORTS({"input"}), .outputs = PORTS({"output"}), .infer = infer_like_input
#define BINARY_OPERATOR                                                                            \
    .inputs = PORTS({"input1"}, {"input2"}), .outputs = PORTS({"output"}), .infer = infer_broadcast

typedef struct {
    int fused_activation_function;
} fused_attrs;

/* For ADD, SUB, MUL and DIV, whose attributes all start with it. */
static inline int fused_activation(const op_node *node)
{
    return ((const fused_attrs *)node->attrs)->fused_activation_function;
}

/* greater_or_second or less_or_second. A tie or a NaN gives input `favoured`. */
bool extremum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                   size_t favoured);

/* A kernel of kernels/clamped.h with the activation's bounds. */
bool clamped_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                  int activation);

/* RELU and its bounded forms. NaN and -0 pass. Codes are rescaled, then clamped. */
bool relu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, int activation);

/* fused_float_range, with its open ends at the largest FP16. */
float_range fused_half_range(int activation);
