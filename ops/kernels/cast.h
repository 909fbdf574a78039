/* The conversions that convert.h lacks. */
#pragma once

#include "ops/kernels/row.h"

/* Every datatype, bit for bit. */
DECLARE_KERNEL(row_kernel, identity);

/* Floats toward zero, as x86-64 does it: NaN and what does not fit give the lowest INT32 or INT64.
 */
DECLARE_KERNEL(row_kernel, truncate_to_i32);
DECLARE_KERNEL(row_kernel, truncate_to_i64);

/* FP32 toward zero. What does not fit saturates, and NaN gives the highest INT32. */
DECLARE_KERNEL(row_kernel, saturate_to_i32);

/* As truncate_to_i64 below 2^63, and for NaN; 0 from 2^64 on. */
DECLARE_KERNEL(row_kernel, truncate_to_u64);
