#include <inttypes.h>

#include "ops/dialects/tflite/shared/moves.h"
#include "ops/families/blocks.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape, *indices = &node->in[1].shape;
    tensor *out = &node->out[0];
    if (!require_rank_between(ctx, &node->in[0], 1, MAX_RANK) ||
        !require_rank_between(ctx, &node->in[1], 1, MAX_RANK))
        return false;
    if (in->rank == RANK_UNKNOWN || indices->rank == RANK_UNKNOWN ||
        size_from_end(indices, 0) == SIZE_UNKNOWN)
        return true;
    const int64_t depth = size_from_end(indices, 0);
    if (depth > in->rank)
        return fail_shape(ctx, &node->in[1],
                          "indices has rows of %" PRId64
                          " coordinates, but input has rank %d; give that many at most",
                          depth, in->rank);
    out->shape = *indices;
    out->shape.rank--;
    return append_axes(ctx, out, in, (int)depth, in->rank);
}

static bool find(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const shape *indices = &node->in[1].shape;
    return read_coordinates(ctx, &node->in[1], shape_product(indices, 0, indices->rank - 1),
                            &node->in[0].shape, (int)size_from_end(indices, 0), places);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *in = &node->in[0].shape;
    const int depth = (int)size_from_end(&node->in[1].shape, 0);
    return gather_plan(ctx, plan, shape_product(in, depth, in->rank), find);
}

static void propose(op_draft *draft)
{
    const shape in = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK - 1);
    const int depth = (int)rng_between(draft->rng, 1, in.rank);
    shape *indices = &draft->in[1].shape;
    *indices = (shape){(int)rng_between(draft->rng, 1, 3), {3, 2}};
    indices->dims[indices->rank - 1] = depth;
    draft_coordinates(draft, &draft->in[1], &in, depth);
}

const op_def tflite_gather_nd[] = {
    {
        .name = "GATHER_ND",
        .summary = "Takes the parts of the input whose first coordinates are the rows of indices.",
        .notes = "An index that is negative or beyond its own axis is refused; TensorFlow Lite "
                 "checks only that the part lies somewhere in the input. Codes are copied, "
                 "whatever the output's quantization.",
        .verified = TFLITE_RUN,
        .meaning = "gather_nd",
        .inputs = PORTS({"input"}, {"indices", TYPE_U, 0, "Its last axis holds coordinates."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS | ON_BOOL | ON_BYTES,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I16 | ON_I32 | ON_I64,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
