#include <inttypes.h>

#include "ops/dialects/tflite/shared/shaping.h"

bool tflite_infer_box(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    shape *out = &node->out[0].shape;
    const int_argument begin = argument_named(node, "begin"), size = argument_named(node, "size");
    if (!require_list(ctx, &begin) || !require_count(ctx, &begin, in->rank, "one for each axis") ||
        !require_count(ctx, &size, in->rank, "one for each axis") ||
        !argument_as_shape(ctx, &node->out[0], &size, -1, out))
        return false;
    for (int axis = 0; begin.is_known && size.is_known && axis < in->rank; axis++) {
        const int64_t first = argument_at(&begin, axis), whole = in->dims[axis];
        if (whole == SIZE_UNKNOWN)
            continue;
        if (first < 0 || first > whole || out->dims[axis] > whole - first)
            return fail_argument(ctx, &begin,
                                 "begin is %" PRId64 " and size is %" PRId64
                                 " on axis %d, which has size %" PRId64 "; give a part within it",
                                 first, out->dims[axis], axis, whole);
        if (out->dims[axis] == -1)
            out->dims[axis] = whole - first;
    }
    return true;
}

bool tflite_prepare_box(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    strided_move move = move_whole(&node->in[0].shape);
    move.extent = node->out[0].shape;
    for (int axis = 0; axis < move.extent.rank; axis++)
        move.offset += (size_t)tensor_integer(&node->in[1], (size_t)axis) * move.steps[axis];
    return strided_plan(ctx, plan, &move, 1);
}

void tflite_propose_box(op_draft *draft)
{
    const shape in = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    int64_t begin[MAX_RANK], size[MAX_RANK];
    for (int axis = 0; axis < in.rank; axis++) {
        begin[axis] = rng_between(draft->rng, 0, in.dims[axis] / 2);
        size[axis] = rng_one_in(draft->rng, 4)
                         ? -1
                         : rng_between(draft->rng, 1, in.dims[axis] - begin[axis]);
    }
    draft_argument(draft, "begin", begin, (size_t)in.rank);
    draft_argument(draft, "size", size, (size_t)in.rank);
}

const op_def tflite_slice[] = {
    {
        .name = "SLICE",
        .summary = "Takes size[i] positions from begin[i] on, along each axis i.",
        .notes = "A size of -1 goes on to the end. TensorFlow Lite 2.19 and TFLite Micro stop at"
                 " rank 5. Codes are copied, whatever the output's quantization.",
        .verified = TFLITE_RUN,
        .meaning = "slice_by_size",
        .inputs = PORTS({"input"}, {"begin", TYPE_U, PORT_VALUE}, {"size", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS | ON_U32 | ON_BOOL | ON_BYTES,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_box,
        .prepare = tflite_prepare_box,
        .propose = tflite_propose_box,
    },
    {0},
};
