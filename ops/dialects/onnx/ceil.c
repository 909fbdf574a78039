#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(round_up)

const op_def onnx_ceil[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Ceil",
    .summary = "The least whole number that is not below X.", .notes = "Between -1 and 0 it is -0.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "ceil", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
