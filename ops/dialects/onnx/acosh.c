#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/trigonometric.h"

PREPARE_KERNEL(area_cosine)

static void propose(op_draft *draft)
{
    if (draft->is_example || !rng_one_in(draft->rng, 3))
        draft_values(draft, &draft->in[0], 1, 16);
}

const op_def onnx_acosh[] =
    ONNX_VERSIONS((SINCE(9, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Acosh",
                  .summary = "The inverse hyperbolic cosine.",
                  .notes = "FP32 is computed in FP64, then rounded. An input below 1 gives NaN.",
                  .verified = ONNX_VERIFIED, .meaning = "acosh", .inputs = PORTS({"input"}),
                  .outputs = PORTS({"output"}), .tolerance = WITHIN_ULPS(4),
                  .infer = onnx_infer_inexact, .prepare = prepare, .propose = propose);
