#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(reciprocal)

const op_def onnx_reciprocal[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Reciprocal",
    .summary = "1 / X, correctly rounded.", .notes = "A zero gives the infinity of its sign.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "reciprocal", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
