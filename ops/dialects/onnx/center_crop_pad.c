#include <string.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/shape_rules.h"
#include "ops/families/strided.h"

typedef struct {
    int_list axes;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const int_argument axes = argument_named(node, "axes"), sizes = argument_named(node, "shape");
    shape *y = &node->out[0].shape, wanted;
    axis_set named;
    *y = node->in[0].shape;
    if (y->rank == RANK_UNKNOWN)
        return true;
    const int64_t count = axes.is_given ? axes.count : y->rank;
    if (!resolve_distinct_axes(ctx, &axes, y->rank, &named) ||
        !require_count(ctx, &sizes, count, "one for each axis") ||
        !argument_as_shape(ctx, &node->out[0], &sizes, 0, &wanted))
        return false;
    for (int i = 0; i < count; i++) {
        const int64_t axis = axes.is_given ? (argument_at(&axes, i) + y->rank) % y->rank : i;
        y->dims[axis] = wanted.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : wanted.dims[i];
    }
    return true;
}

/* Each padded axis gives a border on either side, of what the axes before it have left. */
static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const uint64_t zero = 0;
    const shape *x = &node->in[0].shape, *y = &node->out[0].shape;
    strided_move moves[2 * MAX_RANK + 1], centre = move_whole(x);
    size_t count = 0;
    centre.extent = *y;
    for (int axis = 0; axis < x->rank; axis++) {
        const int64_t growth = y->dims[axis] - x->dims[axis];
        if (growth <= 0) {
            centre.offset += (size_t)(-growth / 2) * centre.steps[axis];
            continue;
        }
        strided_move border = {.constant = &zero, .extent = centre.extent};
        memcpy(border.origin, centre.origin, sizeof border.origin);
        border.extent.dims[axis] = centre.origin[axis] = growth / 2;
        moves[count++] = border;
        border.origin[axis] = growth / 2 + x->dims[axis];
        border.extent.dims[axis] = growth - growth / 2;
        moves[count++] = border;
        centre.extent.dims[axis] = x->dims[axis];
    }
    moves[count++] = centre;
    return strided_plan(ctx, plan, moves, count);
}

static void propose(op_draft *draft)
{
    const shape x = draft->in[0].shape = draft_shape(draft, 1, 4);
    int64_t axes[MAX_RANK], sizes[MAX_RANK];
    size_t count = (size_t)x.rank;
    if (!draft->is_example && rng_one_in(draft->rng, 2)) {
        count = draft_axes(draft, x.rank, axes);
        draft_set_ints(draft, "axes", axes, count);
    }
    for (size_t i = 0; i < count; i++)
        sizes[i] = draft_small_size(draft, 6) + draft->is_example;
    draft_list(draft, &draft->in[1], sizes, count);
}

const op_def onnx_center_crop_pad[] = ONNX_VERSIONS(
    (SINCE(18, ON_ALL | ON_COMPOUND)), .name = "CenterCropPad",
    .summary = "Crops, or pads with zeros, on both sides, to reach the given sizes.",
    .notes = "An odd element is cropped or padded at the end.", .verified = ONNX_VERIFIED,
    .meaning = "center_crop_pad", .inputs = PORTS({"input_data"}, {"shape", TYPE_U, PORT_VALUE}),
    .outputs = PORTS({"output_data"}), .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(attrs, {ATTR(attrs, axes, ATTR_INTS), .optional = true,
                           .doc = "Those that `shape` is for; all if left out."}),
    .infer = infer, .prepare = prepare, .propose = propose);
