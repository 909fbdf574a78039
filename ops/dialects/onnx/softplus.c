#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

PREPARE_KERNEL(softplus)

const op_def onnx_softplus[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Softplus", .summary = "ln(1 + e^X).",
    .notes = "FP32 is within 2 ulps, and never overflows. In FP64 onnxruntime overflows above 709, "
             "and its error is absolute, so it exceeds the tolerance in the negative tail.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "softplus", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .tolerance = WITHIN(1e-6, 1e-44), .infer = onnx_infer_inexact,
    .prepare = prepare);
