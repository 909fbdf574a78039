#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(negate)

const op_def onnx_neg[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS | ON_SIGNED), SINCE(13, ON_FLOATS | ON_SIGNED)), .name = "Neg",
    .summary = "-X.", .notes = "The lowest signed integer gives itself.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "neg", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
