#include "ops/arithmetics/onnxruntime/builds.h"

const arithmetic_def onnxruntime_arm64_arithmetic = {
    .name = "onnxruntime-arm64",
    .title = "a default onnxruntime session on AArch64",
    .verified = "onnxruntime 1.32.0 was run, on an emulated Cortex-A76.",
    .recognized_by = "You run onnxruntime 1.32 with its default settings on a 64-bit Arm "
                     "processor, such as a phone's or a Raspberry Pi 5's.",
    .departures = "As onnxruntime, but INT8 groups are fused like UINT8 ones, FP16 arithmetic is "
                  "rounded at each node, and a product and a sum are rounded once.",
    .parents = {&onnxruntime_arithmetic},
    .shares_claims = true,
    .order = 82,
    .popularity = 50,
    .vector_bytes = 16,
    .fuses_multiply_add = true,
    .sums = &(const own_sums){plan_ordered_floats},
    .rewrite = rewrite_as_onnxruntime,
};
