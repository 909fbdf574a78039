#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(is_greater_or_equal)

const op_def onnx_greater_or_equal[] = ONNX_VERSIONS(
    (SINCE(12, ONNX_NUMBERS), SINCE(16, ONNX_NUMBERS | ON_BF16)), .name = "GreaterOrEqual",
    .summary = "Whether A >= B, with broadcasting.",
    .notes = "With a NaN it is false. The two zeros are equal.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "greater_or_equal",
    .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"C", TYPE_U}), .types[TYPE_U] = {ON_BOOL},
    .infer = infer_broadcast, .prepare = prepare, .propose = propose_broadcast);
