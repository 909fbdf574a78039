/* The windows of TensorFlow Lite's convolutions, by which runtimes choose their kernels. Each
 * function takes a CONV_2D, DEPTHWISE_CONV_2D or TRANSPOSE_CONV node that has been inferred. */
#pragma once

#include "ops/dialects/tflite/shared/layer.h"

typedef enum { LAYER_HEIGHT = 1, LAYER_WIDTH = 2 } layer_dimension;

/* TRANSPOSE_CONV gives that of the convolution which takes its output back to an input. */
window_axis layer_axis(const op_node *node, layer_dimension dimension);

static inline bool is_padded_same(const op_node *node)
{
    return ((const layer_attrs *)node->attrs)->padding == TFLITE_SAME;
}

/* For CONV_2D. */
static inline bool has_groups(const op_node *node)
{
    return size_on(&node->in[0], 3) != size_on(&node->in[1], 3);
}

/* Whether a convolution of TRANSPOSE_CONV's output would have the size of its input. The reference
 * kernel takes an input of any size; the faster ones assume this one. */
bool is_reversible(const op_node *node);

/* Whether DEPTHWISE_CONV_2D states another depth_multiplier than its shapes imply, 0 included.
 * TensorFlow Lite's built-in kernels go by the shapes, but others believe it. */
bool misstates_multiplier(const op_node *node);
