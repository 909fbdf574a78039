#include "ops/dialects/tflite/shared/shaping.h"

bool tflite_infer_broadcast_to(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    tensor *out = &node->out[0];
    const int_argument sizes = argument_named(node, "shape");
    if (!argument_as_shape(ctx, out, &sizes, 0, &out->shape))
        return false;
    return shape_broadcasts_to(in, &out->shape) ||
           fail_argument(ctx, &sizes,
                         "input of shape %s does not broadcast to %s; keep each size that is not 1",
                         shape_phrase(in).text, shape_phrase(&out->shape).text);
}

bool tflite_prepare_broadcast_to(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const strided_move move = move_broadcast(&node->in[0].shape, &node->out[0].shape);
    return strided_plan(ctx, plan, &move, 1);
}

void tflite_propose_broadcast_to(op_draft *draft)
{
    const shape wanted = draft_shape(draft, 1, MAX_RANK);
    shape *in = &draft->in[0].shape;
    in->rank = (int)rng_between(
        draft->rng, draft->min_rank < wanted.rank ? draft->min_rank : wanted.rank, wanted.rank);
    for (int axis = 0; axis < in->rank; axis++)
        in->dims[axis] =
            rng_one_in(draft->rng, 2) ? 1 : size_from_end(&wanted, in->rank - 1 - axis);
    draft_argument(draft, "shape", wanted.dims, (size_t)wanted.rank);
}

const op_def tflite_broadcast_to[] = {
    {
        .name = "BROADCAST_TO",
        .summary = "Repeats the input's axes of size 1 to reach a shape.",
        .notes = "Unlike in onnx.Expand, the output has exactly that shape. TensorFlow Lite 2.19 "
                 "gives garbage for BF16, so only the other runtimes take it. Codes are copied, "
                 "whatever the output's quantization.",
        .verified = TFLITE_RUN,
        .meaning = "broadcast_to",
        .inputs = PORTS({"input"}, {"shape", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = (ON_ALL & ~ON_BF16) | ON_C64,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_broadcast_to,
        .prepare = tflite_prepare_broadcast_to,
        .propose = tflite_propose_broadcast_to,
    },
    {0},
};
