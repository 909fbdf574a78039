#include "ops/dialects/onnx/shared/cosine_window.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return cosine_window_plan(ctx, plan, 0.5, 0.5, 0);
}

const op_def onnx_hann_window[] =
    ONNX_VERSIONS((SINCE(17, ON_I32 | ON_I64)), .name = "HannWindow",
                  .summary = "0.5 - 0.5 cos(t), as t goes from 0 to 2 pi.",
                  .meaning = "hann_window", COSINE_WINDOW, .prepare = prepare);
