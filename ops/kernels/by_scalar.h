/* FP32 arithmetic with one operand that is the same for the whole row. */
#pragma once

#include "ops/kernels/row.h"

/* `general` is any row kernel, and `scalar` is 0 or 1. This gives a kernel with the same results
 * that reads only the first element of that operand, or NULL if there is none. */
typedef struct {
    row_fn *(*in_place_of)(row_fn *general, size_t scalar);
} by_scalar_kernels;

DECLARE_KERNEL(by_scalar_kernels, by_scalar);
