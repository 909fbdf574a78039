#include "ops/core/arithmetic.h"

extern const arithmetic_def xnnpack_arithmetic, litert_optimized_arithmetic, optimized_arithmetic,
    litert_arithmetic;

const arithmetic_def litert_xnnpack_arithmetic = {
    .name = "litert-xnnpack",
    .title = "LiteRT's default XNNPACK delegate on x86-64",
    .recognized_by =
        "You run the ai-edge-litert package, version 2.4, on x86-64 with its default settings.",
    .departures = "It has the departures of xnnpack without its defects, and 8-bit tables and MEAN "
                  "send ties to even. Other nodes run as litert-optimized.",
    .parents = {&xnnpack_arithmetic, &litert_optimized_arithmetic, &optimized_arithmetic,
                &litert_arithmetic},
    .shares_claims = true,
    .order = 61,
    .popularity = 46,
    .precision = RATIO_DOUBLE,
    .vector_bytes = 16,
};
