#include "ops/dialects/onnx/shared/indexing.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_slices(ctx, node, &node->out[0].shape);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gather_plan(ctx, plan, slice_elements(node), find_slices);
}

static void propose(op_draft *draft)
{
    const indexing_attrs *a = draft->def->attrs ? draft_attrs(draft) : NULL;
    draft_row_indices(draft, a ? (int)a->batch_dims : 0);
}

static const attr_def attrs[] = {
    {ATTR(indexing_attrs, batch_dims, ATTR_INT), .fallback = "0", .max = MAX_RANK - 3,
     .samples = "0|0|1", .doc = "How many leading axes data and indices share."},
    {0},
};

const op_def onnx_gather_nd[] = ONNX_VERSIONS(
    (SINCE(11, ONNX_TENSORS),
     SINCE(12, ONNX_TENSORS, .attrs = attrs, .attrs_size = sizeof(indexing_attrs)),
     SINCE(13, ON_ALL, .attrs = attrs, .attrs_size = sizeof(indexing_attrs)),
     SINCE(29, ON_ALL, .attrs = attrs, .attrs_size = sizeof(indexing_attrs),
           .types[TYPE_U].accepted = ON_I32)),
    .name = "GatherND",
    .summary = "The slices of data whose first coordinates are the rows of indices.",
    .notes = "A negative index counts from the end. One out of range is refused.",
    .verified = ONNX_VERIFIED, .meaning = "gather_nd", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"data"}, {"indices", TYPE_U}), .outputs = PORTS({"output"}),
    .types[TYPE_U].accepted = ON_I64, .infer = infer, .prepare = prepare, .propose = propose);
