#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(arc_sine)

static void propose(op_draft *draft)
{
    if (draft->is_example || !rng_one_in(draft->rng, 3))
        draft_values(draft, &draft->in[0], -1, 1);
}

const op_def onnx_asin[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Asin",
    .summary = "The inverse sine, from -pi / 2 to pi / 2.",
    .notes = "FP32 is computed in FP64, then rounded. An input beyond -1 or 1 gives NaN.",
    .verified = ONNX_VERIFIED, .meaning = "asin", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}), .tolerance = WITHIN_ULPS(4), .infer = onnx_infer_inexact,
    .prepare = prepare, .propose = propose);
