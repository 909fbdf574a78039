#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

PREPARE_KERNEL(softsign)

const op_def onnx_softsign[] =
    ONNX_VERSIONS((SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Softsign",
                  .summary = "input / (1 + |input|).",
                  .notes = "An infinity gives NaN, as the formula does. The tolerance admits "
                           "onnxruntime, which multiplies by a reciprocal.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "softsign",
                  .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact, .prepare = prepare);
