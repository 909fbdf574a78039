/* Where a stride is longer than the window, SAME padding would have to be negative. The standard
 * pads nothing then. onnxruntime crops, and so moves its windows inward. */
#include <string.h>

#include "ops/core/claim.h"
#include "ops/dialects/onnx/shared/conv.h"
#include "ops/dialects/onnx/shared/pool.h"

/* The node with its padding spelled out. */
typedef struct {
    op_node node;
    union {
        onnx_window_attrs window;
        onnx_conv_attrs conv;
        onnx_pool_attrs pool;
    } attrs;
    int64_t pads[2 * MAX_WINDOW_RANK];
} restated;

static const tensor *weights_of(const op_node *node)
{
    enum { PLAIN_PORT = 1, PORT_AFTER_SCALES = 3 };
    return node->def->rescales ? &node->in[PORT_AFTER_SCALES] : &node->in[PLAIN_PORT];
}

/* A pool also leaves its dilation out of this, and so may give fewer outputs. */
static int64_t same_padding(const window_axis *a, bool is_convolution)
{
    const int64_t outputs = (a->input + a->stride - 1) / a->stride;
    const int64_t total = (outputs - 1) * a->stride + a->kernel - a->input;
    return total + (is_convolution && total < 0);
}

/* Leaves `r->node` as it was if the padding is explicit, or a size is not known. */
static bool restate(op_ctx *ctx, const op_node *node, bool is_convolution, restated *r)
{
    window w;
    r->node = *node;
    if (!onnx_window(ctx, node, is_convolution ? weights_of(node) : NULL, &w))
        return false;
    if (w.rank == RANK_UNKNOWN || w.padding == PADDING_EXPLICIT)
        return true;
    for (int i = 0; i < w.rank; i++) {
        const window_axis *a = &w.axes[i];
        if (a->input <= 0 || a->input > INT32_MAX || a->kernel <= 0 || a->kernel > INT32_MAX ||
            (is_convolution && a->dilation > 1))
            return true;
        const int64_t total = same_padding(a, is_convolution);
        r->pads[i] = (total + (w.padding == PADDING_SAME_LOWER)) / 2;
        r->pads[w.rank + i] = total - r->pads[i];
    }
    memcpy(&r->attrs, node->attrs, node->def->attrs_size);
    r->attrs.window.auto_pad = AUTO_PAD_NOTSET;
    r->attrs.window.pads = (int_list){2 * (size_t)w.rank, r->pads};
    r->node.attrs = &r->attrs;
    return true;
}

static bool prepare_convolution(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    restated r;
    return restate(ctx, node, true, &r) && node->def->prepare(ctx, &r.node, plan);
}

static bool infer_pool(op_ctx *ctx, op_node *node)
{
    restated r;
    if (!restate(ctx, node, false, &r) || !node->def->infer(ctx, &r.node))
        return false;
    node->work = r.node.work;
    node->tolerance = r.node.tolerance;
    return true;
}

/* With `pads` given, even the standard's AveragePool does not count what ceil_mode adds. */
static bool prepare_pool(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    restated r;
    if (!restate(ctx, node, false, &r))
        return false;
    r.node.attrs_given |= 1u << (attr_find(node->def->attrs, "pads") - node->def->attrs);
    return node->def->prepare(ctx, &r.node, plan);
}

const op_claim onnxruntime_windows_claims[] = {
    {"onnx.AveragePool", .infer = infer_pool, .prepare = prepare_pool},
    {"onnx.Conv", .prepare = prepare_convolution},
    {"onnx.ConvInteger", .prepare = prepare_convolution},
    {"onnx.MaxPool", .infer = infer_pool, .prepare = prepare_pool},
    {"onnx.QLinearConv", .prepare = prepare_convolution},
    {0},
};
