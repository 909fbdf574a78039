#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(hyperbolic_tangent)

const op_def onnx_tanh[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Tanh",
    .summary = "The hyperbolic tangent of the input.",
    .notes = "FP32 is within 1.1 ulps. The tolerance admits onnxruntime's, which is off by 5 ulps, "
             "and by 100 for the tiniest inputs.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "tanh", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}), .tolerance = WITHIN(1e-6, 3e-43), .infer = onnx_infer_inexact,
    .prepare = prepare);
