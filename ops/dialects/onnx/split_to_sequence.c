#include <inttypes.h>

#include "ops/dialects/onnx/shared/containers.h"
#include "ops/dialects/onnx/shared/slices.h"
#include "ops/families/layout.h"

enum { INPUT, SPLIT };

typedef struct {
    int64_t axis;
    bool keepdims;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    int axis;
    return (node->in[INPUT].shape.rank == RANK_UNKNOWN || resolve_node_axis(ctx, node, &axis)) &&
           (!tensor_is_present(&node->in[SPLIT]) ||
            require_rank_between(ctx, &node->in[SPLIT], 0, 1)) &&
           infer_container(ctx, node, DT_SEQUENCE, (held_type){node->in[INPUT].dtype});
}

static bool lists_sizes(const tensor *split)
{
    return tensor_is_present(split) && split->shape.rank == 1;
}

/* Of each part but perhaps the last, unless `split` lists the sizes. */
static int64_t usual_size(const tensor *split)
{
    return tensor_is_present(split) ? tensor_integer(split, 0) : 1;
}

static bool count_parts(op_ctx *ctx, const tensor *split, int64_t size, size_t *count)
{
    if (!lists_sizes(split)) {
        const int64_t each = usual_size(split);
        if (each < 1)
            return fail_data(ctx, split, "split is %" PRId64 "; give 1 or more", each);
        *count = (size_t)(size / each + (size % each != 0));
        return true;
    }
    *count = tensor_count(split);
    int64_t left = size;
    for (size_t i = 0; i < *count && left >= 0; i++)
        left = tensor_integer(split, i) < 0 ? -1 : left - tensor_integer(split, i);
    return left == 0 || fail_data(ctx, split,
                                  "split must hold sizes of 0 or more that add up to the axis's "
                                  "%" PRId64,
                                  size);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *in = &node->in[INPUT], *split = &node->in[SPLIT];
    const bool keeps_axis =
        ((const attrs *)node->attrs)->keepdims || lists_sizes(split) || usual_size(split) != 1;
    int axis;
    size_t count = 0;
    if (!resolve_node_axis(ctx, node, &axis) ||
        !count_parts(ctx, split, in->shape.dims[axis], &count))
        return false;
    tensor *items = ctx_alloc(ctx, count, sizeof *items);
    strided_move part = move_whole(&in->shape);
    int64_t left = in->shape.dims[axis];
    for (size_t i = 0; items && i < count; i++) {
        const int64_t stated = lists_sizes(split) ? tensor_integer(split, i) : usual_size(split);
        const int64_t size = part.extent.dims[axis] = stated < left ? stated : left;
        items[i] = (tensor){.dtype = in->dtype, .shape = part.extent};
        if (!tensor_allocate(ctx, &items[i]) ||
            !strided_copy(ctx, &part, dtype_size(in->dtype), in->data, &part.extent, items[i].data))
            return false;
        items[i].shape = keeps_axis ? part.extent : without_axis(&part.extent, axis);
        part.offset += (size_t)size * part.steps[axis];
        left -= size;
    }
    return items && container_make(ctx, &node->out[0], items, count, false);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    const shape *s = &draft->in[INPUT].shape;
    tensor *split = &draft->in[SPLIT];
    draft->in[INPUT].shape = draft_shape(draft, 1, 4);
    const int64_t axis = rng_between(draft->rng, 0, s->rank - 1), size = s->dims[axis];
    const int64_t first = rng_between(draft->rng, 0, size), sizes[] = {first, size - first};
    draft_set_int(draft, "axis", draft_spelling(draft, axis, s->rank));
    if (!tensor_is_present(split))
        return;
    if (rng_one_in(draft->rng, 2)) {
        draft_list(draft, split, sizes, COUNT_OF(sizes));
        return;
    }
    split->shape = (shape){0};
    /* onnxruntime fails on larger parts without keepdims. */
    const attrs *a = draft_attrs(draft);
    draft_values(draft, split, 1, a && a->keepdims ? (double)size + 1 : 1);
}

const op_def onnx_split_to_sequence[] = {
    {
        .name = "SplitToSequence",
        .since = 11,
        .summary = "Cuts a tensor along one axis into a sequence of parts.",
        .notes = "ONNX ignores keepdims if there is a split. As in onnxruntime, it still counts if "
                 "split is the scalar 1, which is how PyTorch exports unbind.",
        .verified = ONNX_VERIFIED,
        .meaning = "split_to_sequence",
        .traits = OP_SIZES_OUTPUTS,
        .inputs = PORTS(
            {"input"}, {"split", TYPE_U, PORT_OPTIONAL,
                        "The size of each part, or as a scalar that of all but the last. 1 if left "
                        "out."}),
        .outputs = PORTS({"output_sequence", TYPE_V}),
        .types =
            {[TYPE_T] = {ONNX_TENSORS}, [TYPE_U] = {ON_I32 | ON_I64}, [TYPE_V] = {ON_SEQUENCE}},
        .attrs =
            ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "0", .doc = "The axis to cut."},
                  {ATTR(attrs, keepdims, ATTR_BOOL), .fallback = "1",
                   .doc = "Whether parts of size 1 keep that axis, unless split is a list."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
