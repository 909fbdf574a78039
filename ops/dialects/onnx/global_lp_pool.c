#include "ops/dialects/onnx/shared/lp_norm.h"
#include "ops/dialects/onnx/shared/reduce.h"
#include "ops/families/points.h"

typedef struct {
    int64_t p;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    node->tolerance = sum_tolerance(node->in[0].dtype);
    return onnx_infer_global_pool(ctx, node);
}

static real_sum norm_of_channel(const point *p)
{
    const tensor *x = &p->node->in[0];
    const int64_t power = ((const attrs *)p->node->attrs)->p;
    const size_t area = shape_product(&x->shape, 2, x->shape.rank);
    double sum = 0;
    for (size_t i = 0; i < area && keep_going(p->pace, 1); i++)
        sum += lp_term(tensor_real(x, p->index * area + i), power);
    return one_term(lp_root(sum, power));
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *x = &node->in[0].shape;
    const double area = (double)shape_product(x, 2, x->rank);
    return points_plan(ctx, plan, &(point_spec){norm_of_channel, .terms = area});
}

static void propose(op_draft *draft)
{
    onnx_propose_global_pool(draft);
    draft_values(draft, &draft->in[0], -9, 9);
}

const op_def onnx_global_lp_pool[] =
    ONNX_VERSIONS((SINCE(2, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "GlobalLpPool",
                  .summary = "The p-norm of each channel of [batch, channels, spatial axes...].",
                  .notes = "Computed in FP64, then rounded once.", .verified = ONNX_VERIFIED,
                  .meaning = "global_lp_pool", .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}),
                  .attrs = ATTRS(attrs, LP_ATTR(attrs)), .tolerance = SUM_TOLERANCE, .infer = infer,
                  .prepare = prepare, .propose = propose);
