#include "ops/dialects/onnx/shared/cosine_window.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return cosine_window_plan(ctx, plan, 0.42, 0.5, 0.08);
}

const op_def onnx_blackman_window[] =
    ONNX_VERSIONS((SINCE(17, ON_I32 | ON_I64)), .name = "BlackmanWindow",
                  .summary = "0.42 - 0.5 cos(t) + 0.08 cos(2 t), as t goes from 0 to 2 pi.",
                  .meaning = "blackman_window", COSINE_WINDOW, .prepare = prepare);
