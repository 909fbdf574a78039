/* Convolutions of any spatial rank, in each framework's layout. */
#pragma once

#include "ops/families/contraction.h"

/* Each names the activations' layout, then the weights'. HW stands for all the spatial axes. */
typedef enum { NHWC_OHWI, NHWC_1HWO, NCHW_OIHW, NCHW_IOHW } convolution_layout;

/* Any size but `groups` may be SIZE_UNKNOWN during inference. */
typedef struct {
    convolution_layout layout;
    size_t input_port, weights_port, bias_port;
    int64_t batch, input_channels, output_channels, groups;
    window window;
    bool is_transposed;
} convolution;

/* SIZE_UNKNOWN if the rank is unknown. */
static inline int64_t size_on(const tensor *t, int axis)
{
    return t->shape.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : t->shape.dims[axis];
}

static inline bool sizes_differ(int64_t a, int64_t b)
{
    return a != SIZE_UNKNOWN && b != SIZE_UNKNOWN && a != b;
}

/* Refuses a tensor whose rank is known and is another. `axes` spells out the expected layout. */
bool require_layout(op_ctx *ctx, const tensor *t, int rank, const char *axes);

/* Refuses a bias that is present and has not one value for each of the weights' channels. */
bool check_bias_size(op_ctx *ctx, const tensor *bias, const tensor *weights, int64_t channels);

/* Checks the bias, and sets the output's shape, the work and the tolerance. */
bool convolution_infer(op_ctx *ctx, op_node *node, const convolution *conv);

contraction convolution_contraction(const op_node *node, const convolution *conv);
