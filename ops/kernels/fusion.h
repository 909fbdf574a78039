/* Arithmetic with MindSpore's fused activations. Integers wrap before the activation, and under
 * one NaN and -0 become +0. */
#pragma once

#include "ops/kernels/row.h"

typedef struct {
    row_kernel plain, relu, relu6;
} fused_kernels;

DECLARE_KERNEL(fused_kernels, fused_add);
