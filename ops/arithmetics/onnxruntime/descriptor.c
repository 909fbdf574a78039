#include "ops/arithmetics/onnxruntime/builds.h"

const arithmetic_def onnxruntime_arithmetic = {
    .name = "onnxruntime",
    .title = "a default onnxruntime session on x86-64 with VNNI",
    .verified = "onnxruntime 1.32.0 was run, on a processor with AVX-512 and VNNI.",
    .recognized_by = "You run onnxruntime 1.32 with its default settings on the CPU, and "
                     "/proc/cpuinfo lists avx512_vnni or avx_vnni.",
    .departures = "QDQ groups become integer kernels, except for many with INT8 activations. FP16 "
                  "is computed in FP32 from node to node. SAME padding can be negative, and "
                  "AveragePool never counts what ceil_mode adds.",
    .order = 80,
    .popularity = 60,
    .vector_bytes = 64,
    .sums = &(const own_sums){plan_ordered_floats},
    .rewrite = rewrite_as_onnxruntime,
};
