/* The options and shapes of the layers with weights, which TensorFlow Lite and ONE share. */
#pragma once

#include "ops/dialects/tflite/shared/padding.h"
#include "ops/dialects/tflite/shared/tflite.h"
#include "ops/families/layer_draft.h"
#include "ops/families/matmul.h"

typedef enum { CONV, DEPTHWISE_CONV, TRANSPOSE_CONV, FULLY_CONNECTED, BATCH_MATMUL } layer_kind;

/* Each operator declares the fields that its options table has. */
typedef struct {
    int padding, fused_activation_function, quantized_bias_type, weights_format;
    int64_t stride_h, stride_w, dilation_h_factor, dilation_w_factor, depth_multiplier;
    bool keep_num_dims, asymmetric_quantize_inputs, adj_x, adj_y, has_computed_shape;
} layer_attrs;

#define QUANTIZED_BIAS_TYPE_ATTR                                                                   \
    {                                                                                              \
        ATTR(layer_attrs, quantized_bias_type, ATTR_ENUM),                                         \
            .fallback = "FLOAT32", .names = NAMES("FLOAT32", "", "INT32", "", "INT64"),            \
            .samples = "FLOAT32",                                                                  \
            .doc = "With INT16 input, INT32 selects 32-bit sums; FLOAT32 stands for not set."      \
    }
#define ASYMMETRIC_INPUTS_ATTR                                                                     \
    {                                                                                              \
        ATTR(layer_attrs, asymmetric_quantize_inputs, ATTR_BOOL),                                  \
            .fallback = "false",                                                                   \
            .doc = "With integer weights, FP32 input is quantized with a zero point."              \
    }
#define CONV_ATTRS                                                                                 \
    TFLITE_WINDOW_ATTRS(layer_attrs),                                                              \
        TFLITE_STEP_ATTR(layer_attrs, dilation_h_factor, "Rows between taps."),                    \
        TFLITE_STEP_ATTR(layer_attrs, dilation_w_factor, "Columns between taps."),                 \
        FUSED_ACTIVATION_ATTR(layer_attrs)
#define DEPTH_MULTIPLIER_ATTR                                                                      \
    {                                                                                              \
        ATTR(layer_attrs, depth_multiplier, ATTR_INT),                                             \
            .fallback = "0", .min = 0, .max = INT32_MAX,                                           \
            .doc = "Output channels for each input channel; 0 leaves it to the shapes."            \
    }
#define FULLY_CONNECTED_ATTRS                                                                      \
    FUSED_ACTIVATION_ATTR(layer_attrs),                                                            \
        {ATTR(layer_attrs, keep_num_dims, ATTR_BOOL), .fallback = "false",                         \
         .doc = "Keep the input's leading axes instead of flattening them."},                      \
        {ATTR(layer_attrs, weights_format, ATTR_ENUM), .fallback = "DEFAULT",                      \
         .names = NAMES("DEFAULT", "SHUFFLED4x16INT8"), .samples = "DEFAULT",                      \
         .doc = "Only TensorFlow Lite has shuffled weights."},                                     \
        ASYMMETRIC_INPUTS_ATTR
#define BATCH_MATMUL_ATTRS                                                                         \
    {ATTR(layer_attrs, adj_x, ATTR_BOOL), .fallback = "false",                                     \
     .doc = "Transpose the last two axes of input1."},                                             \
        {ATTR(layer_attrs, adj_y, ATTR_BOOL), .fallback = "false",                                 \
         .doc = "Transpose the last two axes of input2."},                                         \
        ASYMMETRIC_INPUTS_ATTR

#define INPUT_PORT                                                                                 \
    {                                                                                              \
        "input", TYPE_T, .doc = "[batch, height, width, channels]"                                 \
    }
#define FILTER_PORT(layout)                                                                        \
    {                                                                                              \
        "filter", TYPE_U, PORT_PER_CHANNEL, layout                                                 \
    }
#define BIAS_PORT                                                                                  \
    {                                                                                              \
        "bias", TYPE_V, PORT_OPTIONAL | PORT_IGNORES_QUANTIZATION,                                 \
            "One for each output channel. Integers are added to the sum as they are."              \
    }
#define CONV_PORTS                                                                                 \
    PORTS(INPUT_PORT, FILTER_PORT("[output channels, height, width, channels]"), BIAS_PORT)
#define DEPTHWISE_CONV_PORTS                                                                       \
    PORTS(INPUT_PORT, FILTER_PORT("[1, height, width, output channels]"), BIAS_PORT)
#define TRANSPOSE_CONV_PORTS                                                                       \
    PORTS({"output_shape", TYPE_W, PORT_VALUE, "[batch, height, width, output channels]"},         \
          FILTER_PORT("[output channels, height, width, channels]"), INPUT_PORT, BIAS_PORT)

/* The filter is always input 1. */
static inline size_t layer_input_port(layer_kind kind)
{
    return kind == TRANSPOSE_CONV ? 2 : 0;
}

static inline size_t layer_bias_port(layer_kind kind)
{
    return kind == TRANSPOSE_CONV ? 3 : 2;
}

static inline int filter_channel_axis(layer_kind kind)
{
    return kind == DEPTHWISE_CONV ? 3 : 0;
}

/* Also refuses a filter that is quantized along another axis than its output channels. */
bool infer_layer_shape(op_ctx *ctx, op_node *node, layer_kind kind, int max_matmul_rank);

/* For a node that has been inferred. */
bool layer_contraction(op_ctx *ctx, const op_node *node, layer_kind kind, contraction *c);

/* For op_def.propose: draws the attributes and shapes. The caller settles the datatypes and the
 * form of the quantization, then passes the result to draft_layer_values. */
layer_draft draft_layer_shapes(op_draft *draft, layer_kind kind, bool may_group);
