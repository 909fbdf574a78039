#include "ops/dialects/microsoft/shared/pooling.h"

typedef struct {
    int_list axes;
    bool keepdims;
} attrs;

static bool find_axes(op_ctx *ctx, const op_node *node, axis_set *axes)
{
    const int_argument listed = argument_named(node, "axes");
    *axes = ~(axis_set)0;
    return listed.count == 0 || resolve_repeatable_axes(ctx, &listed, node->in[0].shape.rank, axes);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *data = &node->in[0].shape;
    axis_set axes;
    if (!check_codings(ctx, node))
        return false;
    if (data->rank == RANK_UNKNOWN)
        return true;
    if (!find_axes(ctx, node, &axes))
        return false;
    node->out[0].shape = shape_reduced(data, axes, ((const attrs *)node->attrs)->keepdims);
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    axis_set axes;
    return find_axes(ctx, node, &axes) && code_mean_plan(ctx, node, plan, axes);
}

static void propose(op_draft *draft)
{
    int64_t axes[MAX_RANK];
    draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    draft_set_ints(draft, "axes", axes, draft_axes(draft, draft->in[0].shape.rank, axes));
    draft_unary_codings(draft, 1);
}

const op_def microsoft_q_linear_reduce_mean[] = {
    {
        .name = "QLinearReduceMean",
        .summary = "The mean along some axes of a quantized tensor, requantized.",
        .notes = "onnxruntime declares this operator, but has no kernel for it on the CPU. opserve "
                 "computes it as QLinearGlobalAveragePool.",
        .verified =
            "Random cases, transposed, run as QLinearGlobalAveragePool on onnxruntime 1.32.0.",
        .meaning = "quantized_reduce_mean",
        .inputs = PORTS(
            {"data"}, SCALE_PORT("data_scale"), ZERO_POINT_PORT("data_zero_point", PORT_OPTIONAL),
            SCALE_PORT("reduced_scale"), ZERO_POINT_PORT("reduced_zero_point", PORT_OPTIONAL)),
        .outputs = PORTS({"reduced"}),
        QLINEAR_TYPES,
        .attrs = ATTRS(
            attrs, {ATTR(attrs, axes, ATTR_INTS), .doc = "Those to reduce; all if it is empty."},
            {ATTR(attrs, keepdims, ATTR_BOOL), .doc = "They stay, with size 1."}),
        .rescales = true,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
