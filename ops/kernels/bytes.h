/* Kernels that need only the size of an element. */
#pragma once

#include "ops/kernels/row.h"

typedef struct {
    /* Indexed by element size. Repeats in[0][0]. */
    row_fn *fill[9];
    /* Maps bytes through the 256 of `args`. */
    row_fn *look_up;
    /* Copies bytes that will not be read soon, where that is faster than storing them; else NULL.
     * A full memory fence must follow before another thread reads them. */
    row_fn *stream;
} byte_kernels;

DECLARE_KERNEL(byte_kernels, bytes);
