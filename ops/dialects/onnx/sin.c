#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(sine)

const op_def onnx_sin[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Sin",
    .summary = "The sine of the input, in radians.",
    .notes = "FP32 is within 0.51 ulp, however large the angle. In FP64 onnxruntime's error is "
             "absolute, so near a zero of the function it exceeds the tolerance.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "sin", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}), .tolerance = WITHIN_ULPS(3), .infer = onnx_infer_inexact,
    .prepare = prepare);
