#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/blocks.h"
#include "ops/families/shape_rules.h"

typedef struct {
    int64_t batch_axis, time_axis;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    if (a->batch_axis == a->time_axis)
        return fail_attribute(ctx, "time_axis", "batch_axis and time_axis are equal; give 0 and 1");
    return require_rank_between(ctx, &node->in[0], 2, MAX_RANK) &&
           require_shaped(ctx, &node->in[1], SHAPE_OF(size_on(&node->in[0], (int)a->batch_axis)),
                          "[batch]") &&
           infer_like_input(ctx, node);
}

static bool find_sources(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const attrs *a = node->attrs;
    const int64_t *sizes = node->in[0].shape.dims;
    if (!require_integers_within(ctx, &node->in[1], 0, sizes[a->time_axis]))
        return false;
    pacer pace = {ctx};
    for (int64_t i = 0; i < sizes[0] * sizes[1] && keep_going(&pace, 1); i++) {
        int64_t at[] = {i / sizes[1], i % sizes[1]};
        const int64_t length = tensor_integer(&node->in[1], (size_t)at[a->batch_axis]);
        if (at[a->time_axis] < length)
            at[a->time_axis] = length - 1 - at[a->time_axis];
        places[i] = at[0] * sizes[1] + at[1];
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *x = &node->in[0].shape;
    return gather_plan(ctx, plan, shape_product(x, 2, x->rank), find_sources);
}

static void propose(op_draft *draft)
{
    const shape x = draft->in[0].shape = draft_shape(draft, 2, MAX_RANK);
    const int64_t time_axis = rng_between(draft->rng, 0, 1);
    draft_set_int(draft, "time_axis", time_axis);
    draft_set_int(draft, "batch_axis", 1 - time_axis);
    draft_input(draft, 1, SHAPE_OF(x.dims[1 - time_axis]), 1, (double)x.dims[time_axis]);
}

const op_def onnx_reverse_sequence[] = ONNX_VERSIONS(
    (SINCE(10, ONNX_TENSORS | ON_COMPOUND), SINCE(28, ON_ALL | ON_COMPOUND)),
    .name = "ReverseSequence",
    .summary = "Reverses the first steps of each batch item, and leaves the rest.",
    .verified = ONNX_VERIFIED, .meaning = "reverse_leading_sequence",
    .inputs = PORTS({"input"}, {"sequence_lens", TYPE_U}), .outputs = PORTS({"Y"}),
    .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(
        attrs, {ATTR(attrs, batch_axis, ATTR_INT), .fallback = "1", .max = 1, .doc = "0 or 1."},
        {ATTR(attrs, time_axis, ATTR_INT), .fallback = "0", .max = 1, .doc = "The other."}),
    .infer = infer, .prepare = prepare, .propose = propose);
