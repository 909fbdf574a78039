#include <inttypes.h>

#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/leaky.h"

typedef struct {
    bool channel_shared;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0], *weight = &node->in[1];
    if (x->shape.rank == 0)
        return fail_shape(ctx, x,
                          "x has rank 0; give rank 1 or more, with channels on the last axis");
    int64_t channels =
        x->shape.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : x->shape.dims[x->shape.rank - 1];
    size_t length = shape_is_known(&weight->shape) ? tensor_count(weight) : 1;
    if (channels != SIZE_UNKNOWN && length != 1 && length != (size_t)channels)
        return fail_shape(ctx, weight,
                          "weight has %zu values, but x has %" PRId64
                          " channels on its last axis; give %" PRId64 ", or 1 for all",
                          length, channels, channels);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return prelu_plan(ctx, node, plan, &(shape){1, {(int64_t)tensor_count(&node->in[1])}});
}

static void propose(op_draft *draft)
{
    const shape x = draft->in[0].shape =
        draft_shape(draft, rng_one_in(draft->rng, 3) ? 1 : 4, MAX_RANK);
    bool shared = !draft->is_example && rng_one_in(draft->rng, 5);
    draft->in[1].shape = (shape){1, {shared ? 1 : x.dims[x.rank - 1]}};
}

const op_def mindspore_prelu_fusion[] = {
    {
        .name = "PReLUFusion",
        .summary = "weight[c] * x where x < 0, otherwise x, for channel c on the last axis.",
        .notes = "mindspore.PReLU has its channels on axis 1 instead. Zeros and NaN pass through. "
                 "Lite 2.0.0 takes only rank 4.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "prelu",
        .inputs = PORTS(
            {"x"}, {"weight", .doc = "Of any shape: one value for each channel, or one for all."}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T].accepted = ON_F16 | ON_F32,
        .attrs = ATTRS(attrs, {ATTR(attrs, channel_shared, ATTR_BOOL), .fallback = "false",
                               .doc = "Has no effect: as in Lite, the length of weight decides."}),
        .infer = infer,
        .propose = propose,
        .prepare = prepare,
    },
    {0},
};
