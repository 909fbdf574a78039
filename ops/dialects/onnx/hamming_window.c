#include "ops/dialects/onnx/shared/cosine_window.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const cosine_window_attrs *a = node->attrs;
    if (attr_find(node->def->attrs, "alpha"))
        return cosine_window_plan(ctx, plan, a->alpha, a->beta, 0);
    return cosine_window_plan(ctx, plan, 25.0 / 46, 21.0 / 46, 0);
}

const op_def onnx_hamming_window[] = ONNX_VERSIONS(
    (SINCE(17, ON_I32 | ON_I64),
     SINCE(29, ON_I32 | ON_I64,
           .attrs = ATTRS(cosine_window_attrs, COSINE_WINDOW_ATTRS,
                          {ATTR(cosine_window_attrs, alpha, ATTR_F32), .fallback = "0.54",
                           .doc = "The constant term."},
                          {ATTR(cosine_window_attrs, beta, ATTR_F32), .fallback = "0.46",
                           .doc = "The cosine's factor."}))),
    .name = "HammingWindow",
    .summary =
        "25/46 - 21/46 cos(t), or from opset 29 alpha - beta cos(t), as t goes from 0 to 2 pi.",
    .meaning = "hamming_window", COSINE_WINDOW, .prepare = prepare);
