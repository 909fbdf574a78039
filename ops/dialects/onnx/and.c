#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(logical_and)

const op_def onnx_and[] =
    ONNX_VERSIONS((SINCE(7, ON_BOOL)), .name = "And", .summary = "A and B, with broadcasting.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "and",
                  .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"C"}), .infer = infer_broadcast,
                  .prepare = prepare, .propose = propose_broadcast);
