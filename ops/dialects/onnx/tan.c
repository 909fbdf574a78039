#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(tangent)

const op_def onnx_tan[] =
    ONNX_VERSIONS((SINCE(7, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Tan",
                  .summary = "The tangent of the input, in radians.",
                  .notes = "FP32 is computed in FP64, then rounded.", .verified = ONNX_VERIFIED,
                  .meaning = "tan", .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact, .prepare = prepare);
