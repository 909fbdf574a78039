#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/cast.h"

PREPARE_KERNEL(identity)

const op_def onnx_identity[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Identity",
    .summary = "The input, unchanged.",
    .notes = "A case cannot hold the sequences and optionals of opsets 14 and 16.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "identity", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}), .infer = infer_like_input, .prepare = prepare);
