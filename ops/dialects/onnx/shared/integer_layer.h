/* Convolutions and matrix products of bytes, whose scales and zero points are inputs. */
#pragma once

#include "ops/dialects/onnx/shared/conv.h"

enum { ONNX_BYTES = ON_I8 | ON_U8 };

/* The QLinear operators rescale, and their inputs are: data, its scale and zero point; the same
 * three of the weights; the output's scale and zero point. The others have data, weights, and a
 * zero point for each. */
typedef enum { SUMS_ONLY, RESCALED } integer_layer;

bool infer_integer_conv(op_ctx *ctx, op_node *node, integer_layer form);
bool prepare_integer_conv(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form);
void propose_integer_conv(op_draft *draft, integer_layer form);

bool infer_integer_matmul(op_ctx *ctx, op_node *node, integer_layer form);
bool prepare_integer_matmul(op_ctx *ctx, const op_node *node, op_plan *plan, integer_layer form);
void propose_integer_matmul(op_draft *draft, integer_layer form);

#define SUMS_ONLY_NOTES                                                                            \
    "Sums wrap in 32 bits. With one UINT8 and one INT8 operand, onnxruntime on AVX2 saturates "    \
    "pairs of products at 16 bits; opserve never does."
#define RESCALED_NOTES                                                                             \
    "As in onnxruntime, the ratio of the scales and its product with the sum are FP32, and ties "  \
    "go to even. " SUMS_ONLY_NOTES
