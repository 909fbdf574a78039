#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(square_root)

const op_def onnx_sqrt[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Sqrt",
    .summary = "The square root of X, correctly rounded.",
    .notes = "Below 0 it is NaN; -0 gives -0.", .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN,
    .meaning = "sqrt", .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}), .infer = infer_like_input,
    .prepare = prepare, .propose = onnx_propose_positive);
