#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int_list axes;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    int_argument axes = argument_named(node, "axes");
    axis_set dropped;
    if (!require_list(ctx, &axes))
        return false;
    if (in->rank == RANK_UNKNOWN || !axes.is_known || (axes.count == 0 && !shape_is_known(in)))
        return true;
    if (!resolve_distinct_axes(ctx, &axes, in->rank, &dropped))
        return false;
    for (int axis = 0; axis < in->rank; axis++) {
        int64_t size = in->dims[axis];
        if (axes.count == 0 && size == 1)
            dropped |= 1u << axis;
        if (axis_in(axis, dropped) && size != 1 && size != SIZE_UNKNOWN)
            return fail_argument(ctx, &axes,
                                 "axes names axis %d, which has size %" PRId64
                                 "; name only axes of size 1",
                                 axis, size);
    }
    node->out[0].shape = shape_reduced(in, dropped, false);
    return true;
}

static void propose(op_draft *draft)
{
    shape *in = &draft->in[0].shape;
    int64_t axes[MAX_RANK];
    *in = draft_shape(draft, 1, MAX_RANK);
    size_t count = draft_axes(draft, in->rank, axes);
    for (size_t i = 0; i < count; i++)
        in->dims[(axes[i] + in->rank) % in->rank] = 1;
    if (!rng_one_in(draft->rng, 8))
        draft_argument(draft, "axes", axes, count);
    else
        draft_without(draft, "axes");
}

const op_def onnx_squeeze[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS, .inputs = PORTS({"data"}),
           .attrs = ATTRS(attrs, {ATTR(attrs, axes, ATTR_INTS), .optional = true,
                                  .doc = "The axes to drop."})),
     SINCE(13, ON_ALL, .inputs = PORTS({"data"}, {"axes", TYPE_U, PORT_VALUE | PORT_OPTIONAL}),
           .types[TYPE_U].accepted = ON_I64)),
    .name = "Squeeze", .summary = "Drops axes of size 1: those named, or else all.",
    .notes = "An empty list of axes counts as none given, as in onnxruntime.",
    .verified = ONNX_VERIFIED, .meaning = "squeeze", .types[TYPE_T] = {ON_COMPOUND},
    .outputs = PORTS({"squeezed"}), .infer = infer, .prepare = prepare_plain_copy,
    .propose = propose);
