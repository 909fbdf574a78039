#include "ops/dialects/tflite/shared/shaping.h"

bool tflite_infer_expand_dims(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    tensor *out = &node->out[0];
    const int_argument given = argument_named(node, "axis");
    int axis;
    if (!require_one_element(ctx, &node->in[1]))
        return false;
    if (in->rank == RANK_UNKNOWN || !given.is_known)
        return true;
    return resolve_axis(ctx, &given, 0, in->rank + 1, &axis) &&
           insert_axis(ctx, out, in, axis, 1, &out->shape);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_one_quantization(ctx, node) && require_symmetric_int16(ctx, node) &&
           prepare_plain_copy(ctx, node, plan);
}

void tflite_propose_expand_dims(op_draft *draft)
{
    draft_scalar(draft, &draft->in[1], draft_axis(draft, draft->in[0].shape.rank + 1));
}

const op_def tflite_expand_dims[] = {
    {
        .name = "EXPAND_DIMS",
        .summary = "Inserts an axis of size 1.",
        .notes = "The output must be quantized like the input, except in TFLite Micro.",
        .verified = TFLITE_RUN,
        .meaning = "unsqueeze",
        .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE, "The new axis, in the output."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_ALL | ON_COMPOUND, .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_expand_dims,
        .prepare = prepare,
        .propose = tflite_propose_expand_dims,
    },
    {0},
};
