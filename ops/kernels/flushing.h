/* FP32 as XNNPACK computes it on x86-64, where subnormals count as zeros. */
#pragma once

#include "ops/kernels/row.h"

typedef struct {
    row_fn *inner;
    const void *inner_args;
    size_t operands; /* 1 or 2 */
    float low, high; /* clamp the flushed result; NaN and -0 pass */
} flushing_args;

/* Runs another row, with its subnormal operands and results turned into zeros of the same sign. */
DECLARE_KERNEL(row_kernel, flushing);

/* Where x's sign bit is set, the flushed product of x and real_args.alpha, or y; else x. */
DECLARE_KERNEL(row_kernel, leaky_by_sign_bit);
DECLARE_KERNEL(row_kernel, prelu_by_sign_bit);

/* The rest are to run within `flushing`. */
DECLARE_KERNEL(row_kernel, zero_minus);       /* 0 - x, so +0 stays +0 */
DECLARE_KERNEL(row_kernel, hard_swish_fused); /* x * clamp(fma(x, 1/6, 1/2), 0, 1) */

/* With the NaN of a Newton step: at infinity, and the second also at zero. */
DECLARE_KERNEL(row_kernel, newton_root);
DECLARE_KERNEL(row_kernel, newton_reciprocal_root);
