#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(multiply)

const op_def onnx_mul[] = ONNX_VERSIONS(
    (SINCE(7, ONNX_WIDE_NUMBERS), SINCE(13, ONNX_WIDE_NUMBERS | ON_BF16),
     SINCE(14, ONNX_NUMBERS | ON_BF16)),
    .name = "Mul", .summary = "A * B, with broadcasting.",
    .notes =
        "Integers wrap. Unlike its namesakes it has no fused activation and no quantized form.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "mul", .inputs = PORTS({"A"}, {"B"}),
    .outputs = PORTS({"C"}), .infer = infer_broadcast, .prepare = prepare,
    .propose = propose_broadcast);
