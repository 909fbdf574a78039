/* The two ends of a layer that quantizes its float input as it runs: from floats to codes, and
 * from integer sums back to floats. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/nan.h"
#include "ops/kernels/per_isa.h"

typedef enum {
    /* The product is rounded with ties away from zero, and the zero point added. Whole blocks of
     * CODING_BLOCK floats add a half and cut, which also rounds up the last float below a half. */
    TIES_AWAY_IN_BLOCKS,
    TIES_TO_EVEN, /* the product is rounded, and the zero point added */
    TIES_AWAY,    /* the same, with ties away from zero */
} code_rounding;

enum { CODING_BLOCK = 8 };

/* How the floats of one row become INT8 codes. NaN gives the lowest. */
typedef struct {
    float scale;
    float inverse; /* what the floats are multiplied by; not always 1 / scale to the last bit */
    float zero_point;
    code_rounding rounding;
} row_coding;

/* The order of the FP32 steps from a sum to its real value. */
typedef enum {
    SCALES_TOGETHER,      /* sum * (input's * weights') + addend */
    SCALES_WEIGHTS_FIRST, /* sum * weights' * input's + addend */
    SCALES_FUSED,         /* sum * input's * weights' + addend, the last two steps fused */
} scale_order;

ALWAYS_INLINE float scaled_sum(scale_order order, int32_t sum, float input_scale,
                               float weight_scale, float addend)
{
    if (order == SCALES_TOGETHER)
        return (float)sum * (input_scale * weight_scale) + addend;
    if (order == SCALES_WEIGHTS_FIRST)
        return (float)sum * weight_scale * input_scale + addend;
    return fmaf((float)sum * input_scale, weight_scale, addend);
}

/* NaN passes. */
ALWAYS_INLINE float clamped_real(float x, float min, float max)
{
    const float raised = x < min ? min : x;
    return settled_f32(raised > max ? max : raised);
}

/* One position's sums. Each array has an entry for each channel. */
typedef struct {
    size_t channels;
    const int32_t *sums;
    const float *weight_scales, *addends;
    float *out; /* may be `addends` */
    scale_order order;
    float input_scale, min, max;
} sum_scaling;

typedef struct {
    /* Writes each code less the zero point. */
    void (*quantize)(const row_coding *coding, size_t count, const float *values, int16_t *centred);
    void (*scale_sums)(const sum_scaling *scaling);
} dynamic_range_kernels;

DECLARE_KERNEL(dynamic_range_kernels, dynamic_range);
