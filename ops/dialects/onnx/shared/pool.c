#include "ops/dialects/onnx/shared/pool.h"

enum { FIRST_OPSET_WITH_CLIPPED_DIVISOR = 19 };

/* onnxruntime's count of windows rounds toward zero, so a lone window that passes the padded input
 * by less than a stride still gives an output. This is by how much it passes, or else 0. */
static int64_t overhang(const window *w, const window_axis *a)
{
    if (w->padding != PADDING_EXPLICIT || w->ceil_mode || a->input <= 0 || a->input > INT32_MAX)
        return 0;
    int64_t excess = window_extent(a) - (a->input + a->before + a->after);
    return excess > 0 && excess < a->stride ? excess : 0;
}

bool onnx_pool_window(op_ctx *ctx, const op_node *node, window *w)
{
    if (!onnx_window(ctx, node, NULL, w))
        return false;
    w->ceil_mode = ((const onnx_pool_attrs *)node->attrs)->ceil_mode;
    int64_t overhangs[MAX_WINDOW_RANK] = {0};
    for (int i = 0; i < w->rank; i++)
        w->axes[i].after += overhangs[i] = overhang(w, &w->axes[i]);
    if (!window_resolve(ctx, &node->in[0], w))
        return false;
    /* Only its older AveragePool counts the overhang as padding. */
    for (int i = 0; node->opset >= FIRST_OPSET_WITH_CLIPPED_DIVISOR && i < w->rank; i++)
        w->axes[i].after -= overhangs[i];
    return true;
}

bool onnx_infer_pool(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    window w;
    if (!onnx_pool_window(ctx, node, &w))
        return false;
    for (size_t i = 0; i < node->output_count; i++)
        node->out[i].shape = onnx_window_shape(&w, in->dims[0], in->dims[1]);
    if (w.rank != RANK_UNKNOWN)
        pool_set_work(node, &w);
    return true;
}

bool onnx_pool_plan(op_ctx *ctx, const op_node *node, op_plan *plan, tally_kind kind)
{
    pool_spec spec = {.kind = kind,
                      .counts_padding = ((const onnx_pool_attrs *)node->attrs)->count_include_pad};
    if (!onnx_pool_window(ctx, node, &spec.window))
        return false;
    /* Without pads, ONNX's evaluator and node tests take what ceil_mode adds for padding. */
    bool pads_ceiling =
        spec.counts_padding && spec.window.ceil_mode && !node_has_attr(node, "pads");
    for (int i = 0; pads_ceiling && i < spec.window.rank; i++)
        spec.window.axes[i].after += spec.window.axes[i].stride;
    return pool_plan(ctx, node, plan, &spec);
}

void onnx_propose_pool(op_draft *draft)
{
    window w = onnx_draft_window(draft);
    int64_t most = draft->is_example ? 1 : 2, batch = rng_between(draft->rng, 1, most);
    shape *in = &draft->in[0].shape;
    *in = (shape){2 + w.rank, {batch, rng_between(draft->rng, 1, most)}};
    for (int i = 0; i < w.rank; i++)
        in->dims[2 + i] = w.axes[i].input;
}
