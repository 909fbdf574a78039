#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(logical_not)

const op_def onnx_not[] = ONNX_VERSIONS(
    (SINCE(1, ON_BOOL)), .name = "Not", .summary = "The opposite of X.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "not", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
