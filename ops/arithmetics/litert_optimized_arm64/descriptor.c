#include "ops/core/arithmetic.h"

extern const arithmetic_def litert_optimized_arithmetic, optimized_arithmetic, litert_arithmetic;

const arithmetic_def litert_optimized_arm64_arithmetic = {
    .name = "litert-optimized-arm64",
    .title = "LiteRT's optimized built-in kernels on AArch64",
    .recognized_by = "You run the ai-edge-litert package, version 2.4, on a 64-bit Arm processor "
                     "with BUILTIN_WITHOUT_DEFAULT_DELEGATES.",
    .departures = "Unlike on x86-64, CONV_2D and FULLY_CONNECTED round once, HARD_SWISH and "
                  "SOFTMAX have other kernels, and multiplications fuse with additions.",
    .verified = "LiteRT 2.4.1 for AArch64: run under qemu.",
    .parents = {&litert_optimized_arithmetic, &optimized_arithmetic, &litert_arithmetic},
    .shares_claims = true,
    .order = 62,
    .popularity = 34,
    .precision = RATIO_DOUBLE,
    .vector_bytes = 16,
    .fuses_multiply_add = true,
};
