#include "ops/dialects/microsoft/shared/pooling.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_pool_in_layout(ctx, node, true);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pool_spec spec = {.has_channels_last = true, .kind = TALLY_GREATEST};
    return pool_window_in_layout(ctx, node, true, &spec.window) &&
           pool_plan(ctx, node, plan, &spec);
}

static void propose(op_draft *draft)
{
    onnx_propose_pool(draft);
    draft->in[0].shape = with_channels_last(&draft->in[0].shape);
}

const op_def microsoft_nhwc_max_pool[] = {
    {
        .name = "NhwcMaxPool",
        .summary = "The maximum of each window over [batch, spatial axes..., channels].",
        .notes = "Padding is passed over. " CROPPING_NOTE,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "channels_last_max_pool",
        .inputs = PORTS({"x"}),
        .outputs = PORTS({"y"}),
        .types[TYPE_T] = {ONNX_BYTES},
        ONNX_POOL_ATTRS(ONNX_CEIL_MODE, ONNX_DILATIONS),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
