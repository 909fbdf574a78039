#include "ops/dialects/microsoft/shared/pooling.h"

typedef struct {
    bool channels_last;
} attrs;

static axis_set pooled_axes(const op_node *node)
{
    return spatial_axes(node->in[0].shape.rank, ((const attrs *)node->attrs)->channels_last);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0];
    if (!check_codings(ctx, node) || !require_rank_between(ctx, x, 3, MAX_RANK))
        return false;
    if (x->shape.rank != RANK_UNKNOWN)
        node->out[0].shape = shape_reduced(&x->shape, pooled_axes(node), true);
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return code_mean_plan(ctx, node, plan, pooled_axes(node));
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 3, MAX_RANK);
    draft_unary_codings(draft, 1);
}

const op_def microsoft_q_linear_global_average_pool[] = {
    {
        .name = "QLinearGlobalAveragePool",
        .summary = "The mean of each channel of a quantized tensor, requantized.",
        .notes = "The centred codes are summed exactly, then multiplied in FP32 by x_scale / "
                 "(y_scale * count). Ties go to even.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_global_average_pool",
        .inputs = PORTS({"X"}, SCALE_PORT("x_scale"), ZERO_POINT_PORT("x_zero_point", 0),
                        SCALE_PORT("y_scale"), ZERO_POINT_PORT("y_zero_point", 0)),
        .outputs = PORTS({"Y"}),
        QLINEAR_TYPES,
        .attrs = ATTRS(attrs, CHANNELS_LAST_ATTR(attrs)),
        .rescales = true,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
