#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(exponential)

const op_def onnx_exp[] =
    ONNX_VERSIONS((SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Exp",
                  .summary = "e to the power of the input.",
                  .notes = "FP32 is within 1 ulp, subnormal results too.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "exp",
                  .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
                  .tolerance = WITHIN_ULPS(2), .infer = onnx_infer_inexact, .prepare = prepare);
