/* FP32 functions as onnxruntime approximates them, step for step. */
#pragma once

#include "ops/kernels/row.h"

DECLARE_KERNEL(row_kernel, polynomial_erf);
DECLARE_KERNEL(row_kernel, polynomial_gelu); /* by that erf */
DECLARE_KERNEL(row_kernel, rational_sigmoid);
DECLARE_KERNEL(row_kernel, rational_tanh);

/* e^(x - real_args.alpha), for x up to alpha. The first has subnormal results, as with AVX-512. */
DECLARE_KERNEL(row_kernel, gradual_softmax_term);
DECLARE_KERNEL(row_kernel, softmax_term);

/* clamp(alpha * x + beta, 0, 1) of real_args, with the product and the sum rounded once. */
DECLARE_KERNEL(row_kernel, fused_hard_sigmoid);
