#include "ops/dialects/tflite/shared/shaping.h"

bool tflite_infer_fill(op_ctx *ctx, op_node *node)
{
    const int_argument dims = argument_named(node, "dims");
    inherit_quantization(node, 1);
    return require_rank_between(ctx, &node->in[1], 0, 0) &&
           argument_as_shape(ctx, &node->out[0], &dims, 0, &node->out[0].shape);
}

bool tflite_prepare_fill(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return strided_plan(ctx, plan, &(strided_move){.input = 1, .extent = node->out[0].shape}, 1);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_one_quantization(ctx, node) && require_symmetric_int16(ctx, node) &&
           tflite_prepare_fill(ctx, node, plan);
}

void tflite_propose_fill(op_draft *draft)
{
    const shape wanted = draft_shape(draft, 1, MAX_RANK);
    draft_argument(draft, "dims", wanted.dims, (size_t)wanted.rank);
    draft->in[1].shape.rank = 0;
}

const op_def tflite_fill[] = {
    {
        .name = "FILL",
        .summary = "A tensor of the shape dims, with value in every element.",
        .notes = "The output must be quantized like value, except in TFLite Micro.",
        .verified = TFLITE_RUN,
        .meaning = "fill",
        .inputs = PORTS({"dims", TYPE_U, PORT_VALUE}, {"value", TYPE_T, 0, "A scalar."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_F16 | ON_SIGNED | ON_BOOL | ON_BYTES,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_fill,
        .prepare = prepare,
        .propose = tflite_propose_fill,
    },
    {0},
};
