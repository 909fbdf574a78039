#include <inttypes.h>

#include "ops/dialects/tflite/shared/shaping.h"
#include "ops/families/blocks.h"

static bool read_axes(op_ctx *ctx, const op_node *node, int *axis, int *batch_axes)
{
    const int indices_rank = node->in[1].shape.rank;
    const int64_t given = ((const gather_options *)node->attrs)->batch_dims;
    const int64_t count = given < 0 ? given + indices_rank : given;
    if (!resolve_node_axis(ctx, node, axis))
        return false;
    const int most = *axis < indices_rank ? *axis : indices_rank;
    *batch_axes = (int)count;
    return (count >= 0 && count <= most) ||
           fail_attribute(ctx, "batch_dims",
                          "batch_dims is %" PRId64
                          ", but the axis is %d and indices has rank %d; give 0 to %d",
                          given, *axis, indices_rank, most);
}

bool tflite_infer_gather(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape, *indices = &node->in[1].shape;
    tensor *out = &node->out[0];
    int axis, batch_axes;
    if (in->rank == RANK_UNKNOWN || indices->rank == RANK_UNKNOWN)
        return true;
    if (!read_axes(ctx, node, &axis, &batch_axes))
        return false;
    shape wanted = *indices;
    for (int i = 0; i < batch_axes; i++)
        wanted.dims[i] = in->dims[i];
    out->shape.rank = 0;
    return require_shape(ctx, &node->in[1], &wanted, "with the input's sizes on the batch axes") &&
           append_axes(ctx, out, in, 0, axis) &&
           append_axes(ctx, out, indices, batch_axes, indices->rank) &&
           append_axes(ctx, out, in, axis + 1, in->rank);
}

static bool find(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const shape *in = &node->in[0].shape;
    const tensor *indices = &node->in[1];
    int axis, batch_axes;
    if (!read_axes(ctx, node, &axis, &batch_axes))
        return false;
    const size_t lines = shape_product(in, 0, axis),
                 lines_per_batch = shape_product(in, batch_axes, axis);
    const size_t per_line = shape_product(&indices->shape, batch_axes, indices->shape.rank);
    for (size_t line = 0; line < lines; line++) {
        const size_t first = line / lines_per_batch * per_line;
        for (size_t i = 0; i < per_line; i++) {
            int64_t index;
            if (!read_position(ctx, indices, first + i, in->dims[axis], &index))
                return false;
            *places++ = (int64_t)line * in->dims[axis] + index;
        }
    }
    return true;
}

bool tflite_prepare_gather(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *in = &node->in[0].shape;
    int axis;
    return resolve_node_axis(ctx, node, &axis) &&
           gather_plan(ctx, plan, shape_product(in, axis + 1, in->rank), find);
}

void tflite_propose_gather(op_draft *draft)
{
    const shape in = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK - 1);
    const int64_t axis = rng_between(draft->rng, 0, in.rank - 1);
    const bool has_batch = !draft->is_example && rng_one_in(draft->rng, 3);
    shape *indices = &draft->in[1].shape;
    *indices = in;
    indices->rank = has_batch ? (int)rng_between(draft->rng, 0, axis) : 0;
    draft_set_int(draft, "axis", draft_spelling(draft, axis, in.rank));
    draft_set_int(draft, "batch_dims", indices->rank);
    for (int64_t more = draft->is_example ? 1 : rng_between(draft->rng, 0, 2); more > 0; more--)
        indices->dims[indices->rank++] = rng_between(draft->rng, 1, 3);
    draft_values(draft, &draft->in[1], 0, (double)in.dims[axis] - 1);
}

const op_def tflite_gather[] = {
    {
        .name = "GATHER",
        .summary = "Replaces one axis with the positions on it that indices lists.",
        .notes = "An index out of range is refused, and so is a negative one, unlike in "
                 "onnx.Gather. Codes are copied, whatever the output's quantization.",
        .verified = TFLITE_RUN,
        .meaning = "gather",
        .inputs = PORTS({"input"}, {"indices", TYPE_U}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS | ON_BOOL | ON_BYTES,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I16 | ON_I32 | ON_I64,
        .attrs = ATTRS(gather_options,
                       {ATTR(gather_options, axis, ATTR_INT), .fallback = "0",
                        .doc = "The axis that indices runs along."},
                       {ATTR(gather_options, batch_dims, ATTR_INT), .fallback = "0",
                        .doc = "So many first axes are common to input and indices."}),
        .infer = tflite_infer_gather,
        .prepare = tflite_prepare_gather,
        .propose = tflite_propose_gather,
    },
    {0},
};
