#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(is_nan)

const op_def onnx_is_nan[] =
    ONNX_VERSIONS((SINCE(9, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "IsNaN",
                  .summary = "Whether X is NaN.", .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN,
                  .meaning = "is_nan", .inputs = PORTS({"X"}), .outputs = PORTS({"Y", TYPE_U}),
                  .types[TYPE_U] = {ON_BOOL}, .infer = infer_like_input, .prepare = prepare);
