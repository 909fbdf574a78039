#include "ops/dialects/onnx/shared/indexing.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = node->in[1].shape;
    return check_element_indices(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gather_plan(ctx, plan, 1, find_elements);
}

const op_def onnx_gather_elements[] = ONNX_VERSIONS(
    (SINCE(11, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "GatherElements",
    .summary = "For each index, the element of data at the index's own coordinates, but for the "
               "index on one axis.",
    .notes = "A negative index counts from the end. One out of range is refused.",
    .verified = ONNX_VERIFIED, .meaning = "gather_elements", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"data"}, {"indices", TYPE_U}), .outputs = PORTS({"output"}),
    .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(indexing_attrs, {ATTR(indexing_attrs, axis, ATTR_INT), .fallback = "0",
                                    .doc = "The axis that indices runs along."}),
    .infer = infer, .prepare = prepare, .propose = draft_element_indices);
