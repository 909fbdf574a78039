#include "ops/arithmetics/onnxruntime/builds.h"

const arithmetic_def onnxruntime_avx2_arithmetic = {
    .name = "onnxruntime-avx2",
    .title = "a default onnxruntime session on x86-64 without VNNI",
    .verified = "onnxruntime 1.32.0 was run, on an emulated Haswell.",
    .recognized_by = "You run onnxruntime 1.32 with its default settings on the CPU, and "
                     "/proc/cpuinfo lists avx2 but neither avx512_vnni nor avx_vnni.",
    .departures = "As onnxruntime, but each pair of UINT8 by INT8 products saturates at 16 bits.",
    .parents = {&onnxruntime_arithmetic},
    .shares_claims = true,
    .order = 81,
    .popularity = 55,
    .vector_bytes = 32,
    .sums = &(const own_sums){plan_ordered_floats, plan_saturated_pairs},
    .rewrite = rewrite_as_onnxruntime,
};
