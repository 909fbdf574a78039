/* Kernels that give or take BOOL, whose bytes are 0 or 1. */
#pragma once

#include "ops/kernels/row.h"

/* For every datatype. With a NaN only is_not_equal holds. */
DECLARE_KERNEL(row_kernel, is_equal);
DECLARE_KERNEL(row_kernel, is_not_equal);
DECLARE_KERNEL(row_kernel, is_less);
DECLARE_KERNEL(row_kernel, is_less_or_equal);
DECLARE_KERNEL(row_kernel, is_greater);
DECLARE_KERNEL(row_kernel, is_greater_or_equal);
DECLARE_KERNEL(row_kernel, is_nonzero);

/* For floats. */
DECLARE_KERNEL(row_kernel, is_nan);
DECLARE_KERNEL(row_kernel, is_finite);
DECLARE_KERNEL(row_kernel, is_either); /* x equals real_args.alpha or real_args.beta */

/* For BOOL. Exclusive or is is_not_equal. */
DECLARE_KERNEL(row_kernel, logical_and);
DECLARE_KERNEL(row_kernel, logical_or);
DECLARE_KERNEL(row_kernel, logical_not);

/* in[0] ? in[1] : in[2], indexed by the element size of the last two. */
typedef struct {
    row_fn *of_size[9];
} selections;

DECLARE_KERNEL(selections, selection);
