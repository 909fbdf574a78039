/* Float functions with C's special values, within about 1 ulp: see docs/accuracy.md. math32.h and
 * math64.h have forms to call from another kernel. */
#pragma once

#include "ops/kernels/row.h"

DECLARE_KERNEL(row_kernel, exponential);
DECLARE_KERNEL(row_kernel, exponential_minus_one);
DECLARE_KERNEL(row_kernel, logarithm);
DECLARE_KERNEL(row_kernel, error_function);
DECLARE_KERNEL(row_kernel, sine);
DECLARE_KERNEL(row_kernel, cosine);
DECLARE_KERNEL(row_kernel, hyperbolic_tangent);

/* x to the y, also for integers. Those wrap, and a negative y gives 0 unless x is 1 or -1. */
DECLARE_KERNEL(row_kernel, power);

/* x to the y in FP64, then toward zero. NaN and what does not fit give the lowest value. */
DECLARE_KERNEL(row_kernel, power_to_i32);
DECLARE_KERNEL(row_kernel, power_to_i64);
