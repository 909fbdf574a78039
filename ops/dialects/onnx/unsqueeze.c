#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int_list axes;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    tensor *out = &node->out[0];
    int_argument axes = argument_named(node, "axes");
    axis_set added;
    if (axes.input && !require_rank_between(ctx, axes.input, 0, 1))
        return false;
    if (in->rank == RANK_UNKNOWN || axes.count == SIZE_UNKNOWN)
        return true;
    if (!shape_of_rank(ctx, out, axes.count + (axes.count > MAX_RANK ? 0 : in->rank), &out->shape))
        return false;
    if (!axes.is_known)
        return true;
    if (!resolve_distinct_axes(ctx, &axes, out->shape.rank, &added))
        return false;
    for (int axis = 0, taken = 0; axis < out->shape.rank; axis++)
        out->shape.dims[axis] = axis_in(axis, added) ? 1 : in->dims[taken++];
    return true;
}

static void propose(op_draft *draft)
{
    int64_t axes[MAX_RANK], count = rng_between(draft->rng, 1, 2);
    draft->in[0].shape = draft_shape(draft, 0, MAX_RANK - 2);
    draft_axes(draft, draft->in[0].shape.rank + (int)count, axes);
    draft_argument(draft, "axes", axes, (size_t)count);
}

const op_def onnx_unsqueeze[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS, .inputs = PORTS({"data"}),
           .attrs = ATTRS(attrs, {ATTR(attrs, axes, ATTR_INTS),
                                  .doc = "The new axes' positions in the output."})),
     SINCE(13, ON_ALL, .inputs = PORTS({"data"}, {"axes", TYPE_U, PORT_VALUE}),
           .types[TYPE_U].accepted = ON_I64)),
    .name = "Unsqueeze", .summary = "Inserts axes of size 1, at positions counted in the output.",
    .verified = ONNX_VERIFIED, .meaning = "unsqueeze", .types[TYPE_T] = {ON_COMPOUND},
    .outputs = PORTS({"expanded"}), .infer = infer, .prepare = prepare_plain_copy,
    .propose = propose);
