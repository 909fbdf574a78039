#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(round_down)

const op_def onnx_floor[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Floor",
    .summary = "The greatest whole number that is not above X.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "floor", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
