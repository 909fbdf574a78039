#include <inttypes.h>

#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/leaky.h"

enum { CHANNEL_AXIS = 1 };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0], *weight = &node->in[1];
    if (x->shape.rank != RANK_UNKNOWN && x->shape.rank <= CHANNEL_AXIS)
        return fail_shape(ctx, x,
                          "input_x has rank %d; give rank 2 or more, with channels on axis 1",
                          x->shape.rank);
    if (weight->shape.rank != RANK_UNKNOWN && weight->shape.rank != 1)
        return fail_shape(ctx, weight, "weight has rank %d; give rank 1", weight->shape.rank);
    int64_t channels = x->shape.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : x->shape.dims[CHANNEL_AXIS];
    int64_t length = weight->shape.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : weight->shape.dims[0];
    if (channels != SIZE_UNKNOWN && length != SIZE_UNKNOWN && length != 1 && length != channels)
        return fail_shape(ctx, weight,
                          "weight has %" PRId64 " values, but input_x has %" PRId64
                          " channels on axis 1; give %" PRId64 ", or 1 for all",
                          length, channels, channels);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    shape slopes =
        shape_along_axis(node->in[0].shape.rank, CHANNEL_AXIS, node->in[1].shape.dims[0]);
    return prelu_plan(ctx, node, plan, &slopes);
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 2, MAX_RANK);
    bool shared = !draft->is_example && rng_one_in(draft->rng, 5);
    draft->in[1].shape = (shape){1, {shared ? 1 : draft->in[0].shape.dims[CHANNEL_AXIS]}};
}

const op_def mindspore_prelu[] = {
    {
        .name = "PReLU",
        .summary =
            "weight[c] * input_x where input_x < 0, otherwise input_x, for channel c on axis 1.",
        .notes = "A weight of length 1 serves every channel. TFLite, ONE and ONNX broadcast their "
                 "slopes from the last axis instead. opserve's own rule: an unknown channel count "
                 "or weight length is not checked. MindSpore 2.x also takes ranks 0 and 1.",
        .verified = MINDSPORE_CORE_RUN " The checks on shapes follow the source of 1.x.",
        .meaning = "prelu",
        .inputs = PORTS({"input_x"}, {"weight"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = ON_F16 | ON_F32},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
