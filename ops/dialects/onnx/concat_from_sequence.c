#include <inttypes.h>

#include "ops/dialects/onnx/shared/containers.h"
#include "ops/dialects/onnx/shared/slices.h"
#include "ops/families/layout.h"

typedef struct {
    int64_t axis;
    bool new_axis;
} attrs;

/* An item's shape as a part of the output. */
static shape part_shape(const attrs *a, const tensor *item)
{
    return a->new_axis ? with_new_axis(&item->shape, a->axis, 1) : item->shape;
}

static bool find_joined_shape(op_ctx *ctx, const op_node *node, int *axis, shape *joined)
{
    const attrs *a = node->attrs;
    const tensor *sequence = &node->in[0];
    if (container_count(sequence) == 0)
        return fail_shape(ctx, sequence, "the sequence is empty; give it at least one item");
    const tensor first = container_item(sequence, 0);
    *joined = part_shape(a, &first);
    if (a->axis < -joined->rank || a->axis >= joined->rank)
        return fail_attribute(ctx, "axis", "axis is %" PRId64 ", but the items have shape %s",
                              a->axis, shape_phrase(&first.shape).text);
    *axis = (int)(a->axis < 0 ? a->axis + joined->rank : a->axis);
    for (size_t i = 1; i < container_count(sequence); i++) {
        const tensor item = container_item(sequence, i);
        shape part = part_shape(a, &item);
        const int64_t size = part.dims[*axis];
        part.dims[*axis] = joined->dims[*axis];
        if (!shape_equal(&part, joined) ||
            __builtin_add_overflow(joined->dims[*axis], size, &joined->dims[*axis]))
            return fail_shape(ctx, sequence,
                              "item %zu has shape %s, which does not go with item 0's %s", i,
                              shape_phrase(&item.shape).text, shape_phrase(&first.shape).text);
    }
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    int axis;
    infer_held(node, &node->in[0], NULL);
    return !node->in[0].data || find_joined_shape(ctx, node, &axis, &node->out[0].shape);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *sequence = &node->in[0];
    tensor *out = &node->out[0];
    int axis = 0;
    out->dtype = sequence->held.dtype;
    if (!find_joined_shape(ctx, node, &axis, &out->shape) || !tensor_allocate(ctx, out))
        return false;
    int64_t start = 0;
    for (size_t i = 0; i < container_count(sequence); i++) {
        const tensor item = container_item(sequence, i);
        const shape part = part_shape(node->attrs, &item);
        strided_move move = move_whole(&part);
        move.origin[axis] = start;
        start += part.dims[axis];
        if (!strided_copy(ctx, &move, dtype_size(out->dtype), item.data, &out->shape, out->data))
            return false;
    }
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    enum { MOST_ITEMS = 3 };
    const attrs *a = draft_attrs(draft);
    const bool stacks = a && a->new_axis;
    const shape usual = draft_shape(draft, stacks ? 0 : 1, 3);
    const int rank = usual.rank + stacks;
    const int64_t axis = rng_between(draft->rng, 0, rank - 1);
    const size_t count = (size_t)rng_between(draft->rng, draft->is_example ? 2 : 1, MOST_ITEMS);
    draft_set_int(draft, "axis", draft_spelling(draft, axis, rank));
    tensor items[MOST_ITEMS];
    for (size_t i = 0; i < count; i++) {
        items[i] = (tensor){.dtype = draft->out[0].dtype, .shape = usual};
        if (!stacks)
            items[i].shape.dims[axis] = draft_size(draft);
        draft_values(draft, &items[i], -9, 9);
        if (!items[i].data)
            return;
    }
    draft->in[0].held = (held_type){items->dtype};
    container_make(draft->ctx, &draft->in[0], items, count, false);
}

const op_def onnx_concat_from_sequence[] = {
    {
        .name = "ConcatFromSequence",
        .since = 11,
        .summary = "Joins the items of a sequence along an axis, or stacks them along a new one.",
        .verified = ONNX_RUNTIME_RUN,
        .meaning = "concat_from_sequence",
        .traits = OP_SIZES_OUTPUTS,
        .inputs = PORTS({"input_sequence"}),
        .outputs = PORTS({"concat_result", TYPE_U}),
        .types = {[TYPE_T] = {ON_SEQUENCE}, [TYPE_U] = {ONNX_TENSORS}},
        .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .doc = "Of the result."},
                       {ATTR(attrs, new_axis, ATTR_BOOL), .fallback = "0",
                        .doc = "Whether the items lack that axis."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
