#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(logarithm)

const op_def onnx_log[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Log",
    .summary = "The natural logarithm of the input.",
    .notes = "FP32 is within 1 ulp; the tolerance admits onnxruntime's 3. Either zero gives "
             "-Infinity, and a negative input NaN.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "log", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}), .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact,
    .prepare = prepare, .propose = onnx_propose_positive);
