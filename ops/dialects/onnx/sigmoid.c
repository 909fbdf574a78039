#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

PREPARE_KERNEL(sigmoid)

const op_def onnx_sigmoid[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Sigmoid",
    .summary = "1 / (1 + e^-X).",
    .notes = "FP32 is within 2.5 ulps, in the tail too. The tolerance admits onnxruntime's "
             "absolute error, which leaves no correct digit below about -16.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "sigmoid", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .tolerance = WITHIN(5e-7, 2e-7), .infer = onnx_infer_inexact,
    .prepare = prepare);
