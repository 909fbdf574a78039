/* The activations that the optimizer fuses into a convolution or a Gemm. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/pipeline.h"

/* FusedConv has those up to FUSED_HARD_SWISH, and FusedGemm all others but FUSED_CLIP. */
typedef enum {
    FUSED_NONE,
    FUSED_RELU,
    FUSED_TANH,
    FUSED_SIGMOID,
    FUSED_LEAKY_RELU,
    FUSED_HARD_SIGMOID,
    FUSED_CLIP,
    FUSED_HARD_SWISH,
    FUSED_ELU,
    FUSED_SELU,
    FUSED_SOFTPLUS,
    FUSED_SOFTSIGN,
    FUSED_THRESHOLDED_RELU,
} fused_activation;

#define COMMON_ACTIVATION_NAMES "", "Relu", "Tanh", "Sigmoid", "LeakyRelu", "HardSigmoid"

/* Ends a pipeline with the activation of `value`, which comes of the stage `summing`. The arguments
 * are those of the operator of that name; for Clip, alpha and beta are its bounds. */
bool finish_with_activation(pipeline *p, op_plan *plan, const stage *summing, pipe_value value,
                            fused_activation kind, real_args args);
