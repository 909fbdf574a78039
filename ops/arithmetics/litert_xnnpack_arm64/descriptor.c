#include "ops/core/arithmetic.h"

extern const arithmetic_def litert_xnnpack_arithmetic, xnnpack_arithmetic,
    litert_optimized_arm64_arithmetic, litert_optimized_arithmetic, optimized_arithmetic,
    litert_arithmetic;

const arithmetic_def litert_xnnpack_arm64_arithmetic = {
    .name = "litert-xnnpack-arm64",
    .title = "LiteRT's default XNNPACK delegate on AArch64",
    .recognized_by = "You run the ai-edge-litert package, version 2.4, with its default settings "
                     "on a 64-bit Arm processor, such as a Raspberry Pi 5's.",
    .departures = "Unlike on x86-64, MUL and UINT8 layers round once in fixed point. Other nodes "
                  "run as litert-optimized-arm64.",
    .parents = {&litert_xnnpack_arithmetic, &xnnpack_arithmetic, &litert_optimized_arm64_arithmetic,
                &litert_optimized_arithmetic, &optimized_arithmetic, &litert_arithmetic},
    .shares_claims = true,
    .order = 63,
    .popularity = 44,
    .precision = RATIO_DOUBLE,
    .vector_bytes = 16,
    .fuses_multiply_add = true,
};
