/* The formulas that only MindSpore has. Under its RELU and RELU6, NaN and -0 become +0. */
#pragma once

#include "ops/kernels/row.h"

/* A result with each of the activations that fuse. Integers wrap before the activation. */
typedef struct {
    row_kernel relu, relu6;
} rectified_kernels;

DECLARE_KERNEL(rectified_kernels, rectified); /* of x alone: floats and INT32 */
DECLARE_KERNEL(rectified_kernels, rectified_add);
DECLARE_KERNEL(rectified_kernels, rectified_subtract);
DECLARE_KERNEL(rectified_kernels, rectified_multiply);
DECLARE_KERNEL(rectified_kernels, rectified_divide); /* as `divide` in arithmetic.h */

/* Floats: raises x to real_args.alpha, then lowers it to real_args.beta. NaN gives alpha. */
DECLARE_KERNEL(row_kernel, rectified_between);

/* FP16 only, and rounded to it after every step. */
DECLARE_KERNEL(row_kernel, add_in_half);
DECLARE_KERNEL(row_kernel, squared_difference_in_half);

/* in[0] * in[1] + in[2], rounded once, for floats. */
DECLARE_KERNEL(row_kernel, multiply_add);
DECLARE_KERNEL(rectified_kernels, rectified_multiply_add);

/* e^(alpha * x + beta), with real_args. The exponent has FP64's precision even in the FP32 row. */
DECLARE_KERNEL(row_kernel, affine_exponential);

/* (alpha * x + beta)^y, with real_args and the base rounded once, for floats. */
DECLARE_KERNEL(row_kernel, affine_power);
