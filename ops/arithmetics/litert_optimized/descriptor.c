#include "ops/core/arithmetic.h"

extern const arithmetic_def optimized_arithmetic, litert_arithmetic;

const arithmetic_def litert_optimized_arithmetic = {
    .name = "litert-optimized",
    .title = "LiteRT's optimized built-in kernels on x86-64",
    .recognized_by = "You run the ai-edge-litert package, version 2.4, on x86-64 with "
                     "BUILTIN_WITHOUT_DEFAULT_DELEGATES.",
    .departures = "It has the departures of optimized, with ratios in FP64.",
    .parents = {&optimized_arithmetic, &litert_arithmetic},
    .shares_claims = true,
    .order = 60,
    .popularity = 36,
    .precision = RATIO_DOUBLE,
    .vector_bytes = 16,
};
