/* Quantized results at the speed of floats. A formula that rounds several times still gives the
 * integer nearest to a simple real expression, unless that lies within a known margin of a tie. So
 * a row evaluates the expression in FP32, and asks the formula only about elements near a tie. */
#pragma once

#include "ops/kernels/row.h"

/* The estimate is in units of 1/ESTIMATE_ONE of a code. */
enum { ESTIMATE_ONE = 1 << 16 };

typedef struct {
    float factors[2];
    float offset;     /* includes the output's zero point, a half and the margin */
    float centres[2]; /* of a product's operands */
    float outward;    /* moves a product away from zero */
    float low, high;  /* the middles of the lowest and highest codes */
    int32_t window;   /* a fractional part below this is in doubt: twice the margin */
    int32_t (*exact)(const void *args, const row *r, size_t i);
    const void *exact_args;
} estimate_args;

/* Each is indexed by the datatype of the codes: INT8, UINT8 or INT16. */
DECLARE_KERNEL(row_kernel, estimate_sum);     /* x * factors[0] + y * factors[1] */
DECLARE_KERNEL(row_kernel, estimate_product); /* (x - centres[0]) * (y - centres[1]) * factors[0] */
DECLARE_KERNEL(row_kernel, estimate_quantize); /* x * factors[0], from FP32; NaN is in doubt */

typedef struct {
    float scale, offset;
    int32_t zero_point;
} dequantize_args;

/* To FP32: (x - zero_point) * scale, and x * scale + offset with two roundings. */
DECLARE_KERNEL(row_kernel, dequantize_centred);
DECLARE_KERNEL(row_kernel, dequantize_offset);

/* `args` holds 65,536 results of the operands' size. It is indexed by the bits of one 16-bit
 * operand, or by those of two 8-bit ones, the first one high. */
typedef struct {
    row_fn *of_word, *of_two_bytes;
} wide_look_ups;

DECLARE_KERNEL(wide_look_ups, wide_look_up);
