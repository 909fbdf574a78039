#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(logical_or)

const op_def onnx_or[] =
    ONNX_VERSIONS((SINCE(7, ON_BOOL)), .name = "Or", .summary = "A or B, with broadcasting.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "or",
                  .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"C"}), .infer = infer_broadcast,
                  .prepare = prepare, .propose = propose_broadcast);
