#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(is_less)

const op_def onnx_less[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS), SINCE(9, ONNX_NUMBERS), SINCE(13, ONNX_NUMBERS | ON_BF16)),
    .name = "Less", .summary = "Whether A < B, with broadcasting.",
    .notes = "With a NaN it is false. The two zeros are equal.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "less", .inputs = PORTS({"A"}, {"B"}),
    .outputs = PORTS({"C", TYPE_U}), .types[TYPE_U] = {ON_BOOL}, .infer = infer_broadcast,
    .prepare = prepare, .propose = propose_broadcast);
