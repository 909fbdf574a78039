#include "ops/dialects/onnx/shared/lp_norm.h"
#include "ops/dialects/onnx/shared/pool.h"
#include "ops/families/points.h"

typedef struct {
    onnx_pool_attrs pool;
    int64_t p;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    window w;
    if (!onnx_infer_pool(ctx, node) || !onnx_pool_window(ctx, node, &w))
        return false;
    points_estimate(node, fmin(window_volume(&w), (double)tensor_count(&node->in[0])));
    return true;
}

static real_sum norm_of_window(const point *p)
{
    const window *w = p->args;
    const tensor *x = &p->node->in[0];
    const int64_t power = ((const attrs *)p->node->attrs)->p;
    int64_t first[MAX_RANK], counts[MAX_RANK], tap[MAX_RANK] = {0};
    for (int axis = 0; axis < w->rank; axis++) {
        const tap_range taps = window_taps(&w->axes[axis], p->at[2 + axis]);
        first[axis] = taps.first;
        if ((counts[axis] = taps.end - taps.first) == 0)
            return (real_sum){0};
    }
    double sum = 0;
    do {
        int64_t index = p->at[0] * x->shape.dims[1] + p->at[1];
        for (int axis = 0; axis < w->rank; axis++)
            index = index * w->axes[axis].input +
                    window_source(&w->axes[axis], p->at[2 + axis], first[axis] + tap[axis]);
        sum += lp_term(tensor_real(x, (size_t)index), power);
    } while (next_position(tap, counts, w->rank) && keep_going(p->pace, 1));
    return one_term(lp_root(sum, power));
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    window w;
    return onnx_pool_window(ctx, node, &w) &&
           points_plan(ctx, plan,
                       &(point_spec){norm_of_window, .terms = window_volume(&w), ARGS(w)});
}

static void propose(op_draft *draft)
{
    onnx_propose_pool(draft);
    draft_values(draft, &draft->in[0], -9, 9);
}

const op_def onnx_lp_pool[] = ONNX_VERSIONS(
    (SINCE(2, ON_IEEE_FLOATS, .attrs = ATTRS(attrs, ONNX_WINDOW_ATTRS(false), LP_ATTR(attrs))),
     SINCE(18, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)),
    .name = "LpPool",
    .summary = "The p-norm of each window over [batch, channels, spatial axes...].",
    .notes = "Computed in FP64, then rounded once." ONNX_SAME_POOL_NOTE, .verified = ONNX_VERIFIED,
    .meaning = "lp_pool", .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, ONNX_WINDOW_ATTRS(false), LP_ATTR(attrs), ONNX_CEIL_MODE, ONNX_DILATIONS),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
