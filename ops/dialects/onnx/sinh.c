#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(hyperbolic_sine)

const op_def onnx_sinh[] =
    ONNX_VERSIONS((SINCE(9, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Sinh",
                  .summary = "The hyperbolic sine, (e^input - e^-input) / 2.",
                  .notes = "FP32 is computed in FP64, then rounded.", .verified = ONNX_VERIFIED,
                  .meaning = "sinh", .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact, .prepare = prepare);
