/* Arithmetic on x, or on x and y, for floats and integers unless a line says otherwise. Each float
 * step is correctly rounded. Integers wrap. */
#pragma once

#include "ops/kernels/row.h"

DECLARE_KERNEL(row_kernel, add);
DECLARE_KERNEL(row_kernel, subtract);
DECLARE_KERNEL(row_kernel, multiply);
DECLARE_KERNEL(row_kernel, squared_difference);

/* On integers a zero divisor gives 0 (families/division.h refuses it), and the lowest value over -1
 * is itself, with remainder 0. */
DECLARE_KERNEL(row_kernel, divide);              /* integers: toward zero */
DECLARE_KERNEL(row_kernel, floor_divide);        /* floats: the floor of the rounded quotient */
DECLARE_KERNEL(row_kernel, truncated_remainder); /* with x's sign, as C's fmod and % */
DECLARE_KERNEL(row_kernel, floored_remainder);   /* with y's sign, a zero too, as Python's % */

/* A NaN on either side gives NaN. Of two zeros, -0 is the smaller. */
DECLARE_KERNEL(row_kernel, maximum);
DECLARE_KERNEL(row_kernel, minimum);

/* x > y ? x : y and x < y ? x : y, so a tie or a NaN gives y. */
DECLARE_KERNEL(row_kernel, greater_or_second);
DECLARE_KERNEL(row_kernel, less_or_second);

DECLARE_KERNEL(row_kernel, absolute);
DECLARE_KERNEL(row_kernel, negate);
DECLARE_KERNEL(row_kernel, sign); /* either zero gives +0, and NaN gives NaN */
DECLARE_KERNEL(row_kernel, square);

/* Integers only: x * y where x < 0, else x. */
DECLARE_KERNEL(row_kernel, integer_prelu);

/* Floats only. */
DECLARE_KERNEL(row_kernel, reciprocal);
DECLARE_KERNEL(row_kernel, square_root);
DECLARE_KERNEL(row_kernel, reciprocal_root); /* 1 / sqrt(x), in two steps */
DECLARE_KERNEL(row_kernel, round_up);
DECLARE_KERNEL(row_kernel, round_down);
DECLARE_KERNEL(row_kernel, round_half_even);
DECLARE_KERNEL(row_kernel, round_half_away);

/* Floats read the first pair and integers the second, which must be within the datatype (for
 * UINT64, its bits). */
typedef struct {
    double low, high;
    int64_t low_integer, high_integer;
} clamp_args;

/* Raises x to low, then lowers it to high. NaN passes, and so does -0 when low is 0. */
DECLARE_KERNEL(row_kernel, clamp);
