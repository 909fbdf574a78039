#include <inttypes.h>

#include "ops/dialects/tflite/shared/shaping.h"

typedef struct {
    int_list squeeze_dims;
} attrs;

bool tflite_infer_squeeze(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    const int_argument listed = argument_named(node, "squeeze_dims");
    axis_set axes;
    if (in->rank == RANK_UNKNOWN || (listed.count == 0 && !shape_is_known(in)))
        return true;
    if (!resolve_repeatable_axes(ctx, &listed, in->rank, &axes))
        return false;
    for (int axis = 0; axis < in->rank; axis++) {
        if (listed.count == 0 && in->dims[axis] == 1)
            axes |= 1u << axis;
        if (axis_in(axis, axes) && !sizes_agree(in->dims[axis], 1))
            return fail_argument(ctx, &listed,
                                 "squeeze_dims names axis %d, which has size %" PRId64
                                 "; give axes of size 1",
                                 axis, in->dims[axis]);
    }
    node->out[0].shape = shape_reduced(in, axes, false);
    return true;
}

void tflite_propose_squeeze(op_draft *draft)
{
    shape *in = &draft->in[0].shape;
    int64_t axes[MAX_RANK];
    const size_t count = draft_axes(draft, in->rank, axes);
    for (size_t i = 0; i < count; i++)
        in->dims[(axes[i] + in->rank) % in->rank] = 1;
    if (!rng_one_in(draft->rng, 4))
        draft_argument(draft, "squeeze_dims", axes, count);
}

const op_def tflite_squeeze[] = {
    {
        .name = "SQUEEZE",
        .summary = "Drops axes of size 1.",
        .notes = "Codes are copied, whatever the output's quantization.",
        .verified = TFLITE_RUN,
        .meaning = "squeeze",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_ALL | ON_COMPOUND, .may_be_quantized = TFLITE_CODES},
        .attrs = ATTRS(attrs, {ATTR(attrs, squeeze_dims, ATTR_INTS), .optional = true,
                               .doc = "The axes to drop. If there are none, all of size 1."}),
        .infer = tflite_infer_squeeze,
        .prepare = prepare_plain_copy,
        .propose = tflite_propose_squeeze,
    },
    {0},
};
