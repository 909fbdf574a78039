#include "ops/dialects/tflite/shared/shaping.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    if (!tflite_infer_gather(ctx, node))
        return false;
    if (node->in[1].shape.rank != 0 || node->in[0].shape.rank == RANK_UNKNOWN)
        return true;
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    node->out[0].shape = node->in[0].shape;
    node->out[0].shape.dims[axis] = 1;
    return true;
}

const op_def circle_gather[] = {
    {
        .name = "Gather",
        .summary = "Replaces one axis with the positions on it that indices lists.",
        .notes = "An index that is negative or out of range is refused. Unlike in tflite.GATHER, a "
                 "scalar index leaves an axis of size 1.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "gather",
        .inputs = PORTS({"input"}, {"indices", TYPE_U}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T].accepted = ON_F32 | ON_I32,
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .attrs = ATTRS(gather_options,
                       {ATTR(gather_options, axis, ATTR_INT), .fallback = "0",
                        .doc = "The axis that indices runs along."},
                       {ATTR(gather_options, batch_dims, ATTR_INT), .fallback = "0",
                        .doc = "So many first axes are common to input and indices."}),
        .infer = infer,
        .prepare = tflite_prepare_gather,
        .propose = tflite_propose_gather,
    },
    {0},
};
