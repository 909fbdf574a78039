/* Leaky units. The frameworks disagree on whether a zero is multiplied, which shows in its sign. */
#pragma once

#include "ops/kernels/row.h"

/* real_args.alpha * x where x < 0, else x. On signed integers the product is exact (INT8: rounded
 * to FP32), its halves go away from zero, and it saturates; alpha must then be an FP32 number. */
DECLARE_KERNEL(row_kernel, leaky_below_zero);

/* x where x > 0, else real_args.alpha * x. */
DECLARE_KERNEL(row_kernel, leaky_from_zero);

/* x * y where x < 0, else x. */
DECLARE_KERNEL(row_kernel, prelu);

/* The larger of x and its product with the slope: what FAULT_MAX_FORMULA makes of the above. */
DECLARE_KERNEL(row_kernel, leaky_by_maximum);
DECLARE_KERNEL(row_kernel, prelu_by_maximum);
