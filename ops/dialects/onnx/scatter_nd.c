#include "ops/dialects/onnx/shared/indexing.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    shape slices;
    return infer_slices(ctx, node, &slices) && check_updates(ctx, node, &slices) &&
           infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_scatter_plan(ctx, node, plan, slice_elements(node), find_slices);
}

static void propose(op_draft *draft)
{
    draft_row_indices(draft, 0);
    op_node node = {
        .def = draft->def, .attrs = &(indexing_attrs){0}, .in = draft->in, .out = draft->out};
    if (!infer_slices(draft->ctx, &node, &draft->in[2].shape))
        draft->in[2].shape.rank = 0;
}

#define REDUCTIONS(...)                                                                            \
    ATTRS(indexing_attrs,                                                                          \
          {ATTR(indexing_attrs, reduction, ATTR_ENUM), .names = NAMES(__VA_ARGS__),                \
           .fallback = "none", .doc = "How an update is combined with what is there."})

const op_def onnx_scatter_nd[] = ONNX_VERSIONS(
    (SINCE(11, ONNX_TENSORS), SINCE(13, ON_ALL),
     SINCE(16, ON_ALL, .attrs = REDUCTIONS("none", "add", "mul")),
     SINCE(18, ON_ALL, .attrs = REDUCTIONS("none", "add", "mul", "max", "min")),
     SINCE(29, ON_ALL, .attrs = REDUCTIONS("none", "add", "mul", "max", "min", "mean"),
           .types[TYPE_U].accepted = ON_I32)),
    .name = "ScatterND",
    .summary = "data, with updates in the slices whose first coordinates are the rows of indices.",
    .meaning = "scatter_nd_into", .types[TYPE_U].accepted = ON_I64,
    .notes = "A negative index counts from the end, and one out of range is refused. Updates are "
             "applied in order, so of two for one place the later stays. max and min give NaN if "
             "either side is NaN. mean counts the element itself too; it rounds integers down.",
    .verified = ONNX_VERIFIED, .inputs = PORTS({"data"}, {"indices", TYPE_U}, {"updates"}),
    .outputs = PORTS({"output"}), .infer = infer, .prepare = prepare, .propose = propose);
