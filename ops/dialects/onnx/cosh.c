#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(hyperbolic_cosine)

const op_def onnx_cosh[] =
    ONNX_VERSIONS((SINCE(9, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Cosh",
                  .summary = "The hyperbolic cosine, (e^input + e^-input) / 2.",
                  .notes = "FP32 is computed in FP64, then rounded.", .verified = ONNX_VERIFIED,
                  .meaning = "cosh", .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact, .prepare = prepare);
