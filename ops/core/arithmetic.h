/* Whose rounding an operator follows, and the single changes that `compare` tries on it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ARITHMETIC_REFERENCE,
    ARITHMETIC_SINGLE_ROUNDING,
    ARITHMETIC_OPTIMIZED,
    ARITHMETIC_XNNPACK,
    ARITHMETIC_LITERT,
    ARITHMETIC_MICRO,
    ARITHMETIC_CUSTOM, /* the reference recipe with the overrides of `op_arithmetic` */
    ARITHMETIC_COUNT
} arithmetic_id;

/* An operator's arithmetics besides the reference, which every operator has. */
enum {
    HAS_SINGLE_ROUNDING = 1 << ARITHMETIC_SINGLE_ROUNDING,
    HAS_OPTIMIZED = 1 << ARITHMETIC_OPTIMIZED,
    HAS_XNNPACK = 1 << ARITHMETIC_XNNPACK,
    HAS_LITERT = 1 << ARITHMETIC_LITERT,
    HAS_MICRO = 1 << ARITHMETIC_MICRO,
    HAS_CUSTOM = 1 << ARITHMETIC_CUSTOM, /* it rescales, so the overrides mean something */
};

/* How x * m becomes an integer, where m is about M * 2^(shift - 31). */
typedef enum {
    ROUND_NATIVE,    /* no override */
    ROUND_DOUBLE,    /* the high half of x * M, ties upward; then the shift, ties away from zero */
    ROUND_DOUBLE_UP, /* the same, with ties upward both times */
    ROUND_HALF_UP,   /* this and the next four round the exact x * M * 2^(shift - 31) once */
    ROUND_HALF_AWAY,
    ROUND_HALF_EVEN,
    ROUND_FLOOR,
    ROUND_TOWARD_ZERO,
    ROUND_FP32_HALF_EVEN, /* this and the next two round the FP32 product of x and m */
    ROUND_FP32_HALF_AWAY,
    ROUND_FP32_TOWARD_ZERO,
    ROUND_FP64_HALF_AWAY, /* the FP64 product */
    ROUND_COUNT
} rounding_mode;

/* How m = a * b / c is evaluated from FP32 scales. */
typedef enum {
    RATIO_NATIVE, /* no override */
    RATIO_FLOAT,
    RATIO_MIXED, /* the product in FP32, the quotient in FP64 */
    RATIO_DOUBLE,
    RATIO_COUNT
} ratio_precision;

/* Mistakes that no change to a case's inputs or attributes can express. */
enum {
    FAULT_NO_SATURATION = 1 << 0,   /* a quantized result keeps its low bits, unclamped */
    FAULT_MAX_FORMULA = 1 << 1,     /* a leaky unit takes the larger of its two branches */
    FAULT_MISSING_RESCALE = 1 << 2, /* a leaky unit's positive side, or a sum, is not rescaled */
    FAULT_ZERO_PADDING = 1 << 3,    /* padded positions hold code 0, not the zero point */
};

/* All zeros is the reference. */
typedef struct {
    arithmetic_id id;
    rounding_mode rounding;
    ratio_precision precision;
    int multiplier_bits; /* 2 to 32, the sign included; 0 for the native 32 */
    unsigned faults;
} op_arithmetic;

/* Each is indexed by its enum and ends with NULL. */
extern const char *const arithmetic_names[], *const rounding_names[], *const precision_names[];
