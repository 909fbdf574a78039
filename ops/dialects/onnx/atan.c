#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(arc_tangent)

const op_def onnx_atan[] =
    ONNX_VERSIONS((SINCE(7, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Atan",
                  .summary = "The inverse tangent, from -pi / 2 to pi / 2.",
                  .notes = "FP32 is computed in FP64, then rounded.", .verified = ONNX_VERIFIED,
                  .meaning = "atan", .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact, .prepare = prepare);
