#include "ops/dialects/onnx/shared/reduce.h"
#include "ops/families/lines.h"

enum { FIRST_OPSET_ON_ONE_AXIS = 13 };

static bool infer(op_ctx *ctx, op_node *node)
{
    int axis;
    return (node->in[0].shape.rank == RANK_UNKNOWN || resolve_node_axis(ctx, node, &axis)) &&
           infer_like_input(ctx, node);
}

static void mark_largest(const line *l)
{
    const double *x = l->in;
    double *y = l->out;
    size_t best = 0;
    for (size_t i = 1; line_has(l, i); i++)
        best = x[i * l->step] > x[best * l->step] ? i : best;
    for (size_t i = 0; line_has(l, i); i++)
        y[i * l->step] = i == best;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int axis;
    const axis_set span = node->opset >= FIRST_OPSET_ON_ONE_AXIS ? 1 : ~(axis_set)0;
    return resolve_node_axis(ctx, node, &axis) &&
           lines_plan(ctx, plan, &(line_spec){span << axis, .lane = DT_F64, .run = mark_largest});
}

static void propose(op_draft *draft)
{
    onnx_propose_axis(draft);
    draft_values(draft, &draft->in[0], -9, 9);
}

const op_def onnx_hardmax[] = {
    {
        .name = "Hardmax",
        .versions = onnx_softmax_versions,
        .summary = "1 at the first largest element along `axis`, and 0 elsewhere.",
        .notes = "Before opset 13, all later axes count too. A NaN wins only if it comes first.",
        .verified = ONNX_VERIFIED,
        .meaning = "hardmax",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output"}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
