#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(round_half_even)

const op_def onnx_round[] = ONNX_VERSIONS(
    (SINCE(11, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Round",
    .summary = "The nearest whole number; a half goes to the even one.",
    .notes = "A zero keeps the sign of X.", .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN,
    .meaning = "round", .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}), .infer = infer_like_input,
    .prepare = prepare);
