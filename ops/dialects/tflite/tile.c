#include "ops/dialects/tflite/shared/shaping.h"

bool tflite_infer_tile(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    tensor *out = &node->out[0];
    const int_argument multiples = argument_named(node, "multiples");
    if (!require_count(ctx, &multiples, in->rank, "one for each axis") ||
        !argument_as_shape(ctx, out, &multiples, 0, &out->shape))
        return false;
    for (int axis = 0; axis < out->shape.rank; axis++) {
        int64_t *size = &out->shape.dims[axis];
        if (!multiply_sizes(ctx, out, in->rank == RANK_UNKNOWN ? SIZE_UNKNOWN : in->dims[axis],
                            *size, size))
            return false;
    }
    return true;
}

/* Repeats one axis after another, from the last. Each pass at least doubles the elements. */
static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *out = &node->out[0];
    const size_t size = dtype_size(out->dtype);
    tensor from = node->in[0];
    if (shape_equal(&from.shape, &out->shape)) {
        const strided_move whole = move_whole(&out->shape);
        return strided_copy(ctx, &whole, size, from.data, &out->shape, out->data);
    }
    for (int axis = out->shape.rank - 1; axis >= 0; axis--) {
        const int64_t times = out->shape.dims[axis] / from.shape.dims[axis];
        if (times == 1)
            continue;
        const size_t part = shape_product(&from.shape, axis, from.shape.rank);
        const strided_move move = {
            .extent = {3, {(int64_t)(tensor_count(&from) / part), times, (int64_t)part}},
            .steps = {part, 0, 1}};
        tensor to = from;
        to.shape.dims[axis] *= times;
        to.data = out->data;
        if ((!shape_equal(&to.shape, &out->shape) && !tensor_allocate(ctx, &to)) ||
            !strided_copy(ctx, &move, size, from.data, &move.extent, to.data))
            return false;
        from = to;
    }
    return true;
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const shape *in = &node->in[0].shape;
    int64_t at[MAX_RANK], source = 0;
    shape_coordinates(&node->out[0].shape, index, at);
    for (int axis = 0; axis < in->rank; axis++)
        source = source * in->dims[axis] + at[axis] % in->dims[axis];
    trace_copy(steps, &node->in[0], (size_t)source);
}

bool tflite_prepare_tile(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute, trace};
    return true;
}

void tflite_propose_tile(op_draft *draft)
{
    const shape in = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    int64_t multiples[MAX_RANK];
    for (int axis = 0; axis < in.rank; axis++)
        multiples[axis] = rng_between(draft->rng, 1, in.rank > 2 ? 2 : 3);
    draft_argument(draft, "multiples", multiples, (size_t)in.rank);
}

const op_def tflite_tile[] = {
    {
        .name = "TILE",
        .summary = "Repeats the input multiples[i] times along each axis i.",
        .notes = "Codes are copied, whatever the output's quantization.",
        .verified = TFLITE_RUN,
        .meaning = "tile",
        .inputs = PORTS({"input"}, {"multiples", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = (TFLITE_NUMBERS & ~ON_I16) | ON_BOOL | ON_BYTES,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_tile,
        .prepare = tflite_prepare_tile,
        .propose = tflite_propose_tile,
    },
    {0},
};
