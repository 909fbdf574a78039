/* Arithmetic on 8-bit codes by way of FP32, step for step as onnxruntime's kernels for x86-64. */
#pragma once

#include "ops/kernels/row.h"

/* To the nearest even, saturated. x86 converts NaN, and what passes INT32, to the lowest value. */
ALWAYS_INLINE int32_t nearest_code(float value, float lowest, float highest)
{
    const float convertible = value < 0x1p31f ? value : lowest;
    const float raised = convertible > lowest ? convertible : lowest;
    return (int32_t)rintf(raised < highest ? raised : highest);
}

typedef struct {
    float ratios[2], offset;
} code_sum_args;

typedef struct {
    int32_t zero_points[2];
    float ratio, offset;
} code_product_args;

typedef struct {
    float scale, offset;
} code_quotient_args;

/* The first three are indexed by the result's datatype, INT8 or UINT8, and end in nearest_code. */
typedef struct {
    /* x * ratios[0] + (y * ratios[1] + offset), by two fused multiply-adds. */
    row_fn *sum[DT_COUNT];
    /* (x - zero_points[0]) * (y - zero_points[1]) * ratio + offset, not fused. */
    row_fn *product[DT_COUNT];
    /* x / scale + offset, for an FP32 x. */
    row_fn *quotient[DT_COUNT];
    /* (in[0] - in[1]) * in[2] + in[3], not fused. The first two are INT32, and their difference
     * wraps; the others and the result are FP32. */
    row_fn *scaled_sum;
    row_fn *fused_scaled_sum; /* the same, rounded once */
} float_code_kernels;

DECLARE_KERNEL(float_code_kernels, float_codes);
