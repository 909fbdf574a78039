#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(sign)

const op_def onnx_sign[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_NUMBERS), SINCE(13, ONNX_NUMBERS | ON_BF16)), .name = "Sign",
    .summary = "-1, 0 or 1, by the sign of the input.",
    .notes = "Either zero gives +0. NaN gives NaN, though onnxruntime gives 0 in FP16 and BF16.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "sign", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}), .infer = infer_like_input, .prepare = prepare);
