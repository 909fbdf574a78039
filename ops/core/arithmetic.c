#include "ops/core/arithmetic.h"

const char *const arithmetic_names[ARITHMETIC_COUNT + 1] = {
    [ARITHMETIC_REFERENCE] = "reference", [ARITHMETIC_SINGLE_ROUNDING] = "single-rounding",
    [ARITHMETIC_OPTIMIZED] = "optimized", [ARITHMETIC_XNNPACK] = "xnnpack",
    [ARITHMETIC_LITERT] = "litert",       [ARITHMETIC_MICRO] = "micro",
    [ARITHMETIC_CUSTOM] = "custom",
};

const char *const rounding_names[ROUND_COUNT + 1] = {
    [ROUND_NATIVE] = "native",
    [ROUND_DOUBLE] = "double",
    [ROUND_DOUBLE_UP] = "double-up",
    [ROUND_HALF_UP] = "half-up",
    [ROUND_HALF_AWAY] = "half-away",
    [ROUND_HALF_EVEN] = "half-even",
    [ROUND_FLOOR] = "floor",
    [ROUND_TOWARD_ZERO] = "toward-zero",
    [ROUND_FP32_HALF_EVEN] = "fp32-half-even",
    [ROUND_FP32_HALF_AWAY] = "fp32-half-away",
    [ROUND_FP32_TOWARD_ZERO] = "fp32-toward-zero",
    [ROUND_FP64_HALF_AWAY] = "fp64-half-away",
};

const char *const precision_names[RATIO_COUNT + 1] = {
    [RATIO_NATIVE] = "native",
    [RATIO_FLOAT] = "float",
    [RATIO_MIXED] = "mixed",
    [RATIO_DOUBLE] = "double",
};
