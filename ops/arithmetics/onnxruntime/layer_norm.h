/* Layer normalization of one FP32 row, in onnxruntime's order and precision. */
#pragma once

#include "ops/core/arithmetic.h"

typedef struct {
    const float *gain, *offset; /* one for each element; `offset` may be NULL */
    float epsilon;
} row_parameters;

void normalize_row(const op_arithmetic *arithmetic, const row_parameters *parameters,
                   const float *x, float *y, size_t length);
