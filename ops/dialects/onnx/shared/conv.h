/* What Conv, ConvTranspose, ConvInteger and QLinearConv have in common. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/window.h"
#include "ops/families/convolution.h"
#include "ops/families/layer_draft.h"

typedef struct {
    onnx_window_attrs window;
    int64_t group;
    int_list output_padding, output_shape; /* ConvTranspose only */
} onnx_conv_attrs;

#define ONNX_CONV_ATTRS                                                                            \
    ONNX_WINDOW_ATTRS(true), ONNX_DILATIONS,                                                       \
    {                                                                                              \
        ATTR(onnx_conv_attrs, group, ATTR_INT),                                                    \
            .fallback = "1", .min = 1, .max = INT32_MAX,                                           \
            .doc = "The channels are split into this many groups, each convolved by itself."       \
    }

#define ONNX_CONV_INPUT_DOC "[batch, channels, spatial...]"
#define ONNX_CONV_WEIGHTS_DOC "[output channels, channels / group, kernel...]"

enum { NO_BIAS_PORT = 99 };

/* Checks the shapes and attributes. Input 0 is the data. */
bool onnx_convolution(op_ctx *ctx, const op_node *node, size_t weights_port, size_t bias_port,
                      convolution *conv);

/* The same for ConvTranspose, but it leaves the window unresolved. */
bool onnx_transposed_convolution(op_ctx *ctx, const op_node *node, convolution *conv);

/* For op_def.propose: draws the attributes and shapes, and leaves the values to be drawn. */
layer_draft onnx_draft_convolution(op_draft *draft, size_t weights_port, size_t bias_port,
                                   bool is_transposed);
