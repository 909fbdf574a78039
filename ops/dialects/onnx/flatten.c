#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int64_t axis;
} attrs;

static bool join_sizes(op_ctx *ctx, const tensor *in, int first, int last, int64_t *size)
{
    size_t product = shape_product(&in->shape, first, last);
    if (product > INT64_MAX)
        return fail(ctx, ERR_TOO_LARGE, in->path,
                    "input of shape %s flattens to a size of 2^63 or more; give smaller sizes",
                    shape_phrase(&in->shape).text);
    *size = (int64_t)product;
    for (int axis = first; axis < last; axis++)
        *size = in->shape.dims[axis] == SIZE_UNKNOWN ? SIZE_UNKNOWN : *size;
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = &node->in[0];
    shape *out = &node->out[0].shape;
    int64_t axis = ((const attrs *)node->attrs)->axis;
    int rank = in->shape.rank;
    *out = (shape){2, {SIZE_UNKNOWN, SIZE_UNKNOWN}};
    if (rank == RANK_UNKNOWN)
        return true;
    if (axis < -rank || axis > rank)
        return fail_attribute(ctx, "axis", "axis is %" PRId64 ", but the rank is %d; give %d to %d",
                              axis, rank, -rank, rank);
    int cut = (int)(axis < 0 ? axis + rank : axis);
    return join_sizes(ctx, in, 0, cut, &out->dims[0]) &&
           join_sizes(ctx, in, cut, rank, &out->dims[1]);
}

static void propose(op_draft *draft)
{
    int rank = draft->in[0].shape.rank;
    draft_set_int(draft, "axis", rng_one_in(draft->rng, 5) ? rank : draft_axis(draft, rank));
}

const op_def onnx_flatten[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(9, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Flatten",
    .summary = "A matrix whose rows run over the axes before `axis`, and columns over the rest.",
    .verified = ONNX_VERIFIED, .meaning = "flatten", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "1",
                           .doc = "The first axis of the columns; may equal the rank."}),
    .infer = infer, .prepare = prepare_plain_copy, .propose = propose);
