#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(area_sine)

const op_def onnx_asinh[] =
    ONNX_VERSIONS((SINCE(9, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Asinh",
                  .summary = "The inverse hyperbolic sine.",
                  .notes = "FP32 is computed in FP64, then rounded.", .verified = ONNX_VERIFIED,
                  .meaning = "asinh", .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact, .prepare = prepare);
