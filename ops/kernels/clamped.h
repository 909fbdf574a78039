/* TensorFlow Lite's formulas on plain numbers, where the shared kernels differ from them. */
#pragma once

#include "ops/kernels/arithmetic.h"

/* The kernel of arithmetic.h, then `clamp`, for FP32, INT16, INT32, INT64 and UINT32. */
DECLARE_KERNEL(row_kernel, clamped_add);
DECLARE_KERNEL(row_kernel, clamped_subtract);
DECLARE_KERNEL(row_kernel, clamped_multiply);
DECLARE_KERNEL(row_kernel, clamped_divide);

/* For INT32, where the lowest value over -1 gives the highest. */
DECLARE_KERNEL(row_kernel, clamped_divide_saturating);

/* The rest are for FP32. This one turns NaN and -0 into +0. */
DECLARE_KERNEL(row_kernel, relu6_of_numbers);

/* With g = relu6(x + 3) and k = 1/6: (x * k) * g at flat positions below real_args.alpha, and
 * (x * g) * k from there on. */
DECLARE_KERNEL(row_kernel, hard_swish_by_sixth);
