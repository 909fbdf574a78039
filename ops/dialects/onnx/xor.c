#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(is_not_equal)

const op_def onnx_xor[] =
    ONNX_VERSIONS((SINCE(7, ON_BOOL)), .name = "Xor",
                  .summary = "Whether just one of A and B holds, with broadcasting.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "xor",
                  .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"C"}), .infer = infer_broadcast,
                  .prepare = prepare, .propose = propose_broadcast);
