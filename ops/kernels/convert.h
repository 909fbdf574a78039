#pragma once

#include "ops/kernels/row.h"

/* Indexed [from][to]. It holds every datatype to FP32, FP64, and (from BOOL or an integer) to INT32
 * and INT64; FP32 and FP64 to every float; and INT32 and INT64 to every integer. Floats round to
 * nearest, ties to even, once. Integers keep their low bits. */
typedef struct {
    row_fn *rows[DT_COUNT][DT_COUNT];
} conversions;

DECLARE_KERNEL(conversions, convert);
