#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(absolute)

const op_def onnx_abs[] = ONNX_VERSIONS(
    (SINCE(6, ONNX_NUMBERS), SINCE(13, ONNX_NUMBERS | ON_BF16)), .name = "Abs",
    .summary = "The magnitude of X.", .notes = "The lowest signed integer gives itself.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "abs", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
