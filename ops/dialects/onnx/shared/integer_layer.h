/* Convolutions and matrix products of bytes, whose scales and zero points are inputs. */
#pragma once

#include "ops/dialects/onnx/shared/conv.h"

enum { ONNX_BYTES = ON_I8 | ON_U8 };

/* The QLinear operators rescale, and their inputs are: data, its scale and zero point; the same
 * three of the weights; the output's scale and zero point. The others have data, weights, and a
 * zero point for each. */
typedef enum { SUMS_ONLY, RESCALED } integer_layer;

/* Where an operator has these among its inputs. One that it lacks is at NO_PORT. */
typedef struct {
    size_t input_scale, input_zero_point;
    size_t weights, weight_scale, weight_zero_point;
    size_t output_scale, output_zero_point; /* without a scale, the sums are the output */
    size_t bias;
} integer_ports;

enum { NO_PORT = NO_BIAS_PORT };

/* Indexed by integer_layer. */
extern const integer_ports integer_layer_ports[2];

/* At NO_PORT, a tensor that is not present. */
const tensor *optional_input(const op_node *node, size_t port);

/* Each scale and zero point is one value or, for the weights, one for each channel. `has_rows` says
 * that the specification also allows one for each row. */
bool check_integer_parameters(op_ctx *ctx, const op_node *node, const integer_ports *ports,
                              int64_t channels, bool has_rows);

/* `alpha` multiplies the input's scale. */
bool integer_layer_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const integer_ports *ports,
                        const contraction *c, float alpha);

/* For op_def.propose: draws the values, scales and zero points of a layer that has its shapes. */
void draft_integer_layer(op_draft *draft, const integer_ports *ports, layer_draft layer);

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
