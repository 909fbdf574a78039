#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

PREPARE_KERNEL(mish)

const op_def onnx_mish[] = ONNX_VERSIONS(
    (SINCE(18, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Mish",
    .summary = "X * tanh(ln(1 + e^X)).",
    .notes = "FP32 is within 4 ulps. -Infinity gives NaN, as the formula does. In FP64 "
             "onnxruntime's error is absolute, and exceeds the tolerance in the negative tail.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "mish", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .tolerance = WITHIN(1.5e-6, 1e-40), .infer = onnx_infer_inexact,
    .prepare = prepare);
