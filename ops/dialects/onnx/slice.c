#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int_list starts, ends, axes;
} attrs;

typedef struct {
    int_argument starts, ends, axes, steps;
} slice_lists;

static slice_lists lists_of(const op_node *node)
{
    return (slice_lists){argument_named(node, "starts"), argument_named(node, "ends"),
                         argument_named(node, "axes"), argument_named(node, "steps")};
}

static int64_t position(int64_t index, int64_t size, int64_t lowest, int64_t highest)
{
    index += index < 0 ? size : 0;
    index = index < lowest ? lowest : index;
    return index > highest ? highest : index;
}

static void cut_axis(strided_move *move, int axis, int64_t start, int64_t end, int64_t step)
{
    int64_t size = move->extent.dims[axis], last = step > 0 ? size : size - 1;
    if (size == SIZE_UNKNOWN)
        return;
    start = position(start, size, 0, last);
    move->extent.dims[axis] = slice_length(start, position(end, size, -(step < 0), last), step);
    move->offset += (size_t)start * move->steps[axis];
    move->steps[axis] *= (size_t)step;
}

/* For an input of known rank, and known axes. */
static bool find_move(op_ctx *ctx, const op_node *node, const slice_lists *l, strided_move *move)
{
    int rank = node->in[0].shape.rank;
    int64_t count = l->axes.is_given ? l->axes.count : l->starts.count;
    axis_set named;
    *move = move_whole(&node->in[0].shape);
    if (!resolve_distinct_axes(ctx, &l->axes, rank, &named) ||
        (count > rank && !require_count(ctx, &l->starts, rank, "the rank, or fewer")))
        return false;
    for (int64_t i = 0; i < count; i++) {
        int axis = (int)(l->axes.is_given ? (argument_at(&l->axes, i) + rank) % rank : i);
        int64_t step = l->steps.is_given && l->steps.is_known ? argument_at(&l->steps, i) : 1;
        if (step == 0)
            return fail_argument(ctx, &l->steps, "steps holds 0 for axis %d; give another step",
                                 axis);
        if (l->starts.is_known && l->ends.is_known && l->steps.is_known)
            cut_axis(move, axis, argument_at(&l->starts, i), argument_at(&l->ends, i), step);
        else
            move->extent.dims[axis] = SIZE_UNKNOWN;
    }
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    slice_lists l = lists_of(node);
    const int_argument all[] = {l.starts, l.ends, l.axes, l.steps};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (!require_list(ctx, &all[i]) ||
            !require_count(ctx, &all[i], l.starts.count, "as many as starts"))
            return false;
    tensor *out = &node->out[0];
    int rank = node->in[0].shape.rank;
    if (rank == RANK_UNKNOWN || !l.axes.is_known || l.starts.count == SIZE_UNKNOWN)
        return shape_of_rank(ctx, out, rank, &out->shape);
    strided_move move;
    if (!find_move(ctx, node, &l, &move))
        return false;
    out->shape = move.extent;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    slice_lists l = lists_of(node);
    strided_move move;
    return find_move(ctx, node, &l, &move) && strided_plan(ctx, plan, &move, 1);
}

static void propose(op_draft *draft)
{
    shape in = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    int64_t starts[MAX_RANK], ends[MAX_RANK], axes[MAX_RANK], steps[MAX_RANK];
    size_t count = draft_axes(draft, in.rank, axes);
    bool has_inputs = !draft->def->attrs;
    bool has_axes = !has_inputs || tensor_is_present(&draft->in[3]);
    for (size_t i = 0; i < count; i++) {
        int64_t size = in.dims[has_axes ? (axes[i] + in.rank) % in.rank : (int64_t)i];
        draft_slice(draft, size, has_inputs && tensor_is_present(&draft->in[4]), &starts[i],
                    &ends[i], &steps[i]);
    }
    draft_argument(draft, "starts", starts, count);
    draft_argument(draft, "ends", ends, count);
    draft_argument(draft, "axes", axes, count);
    draft_argument(draft, "steps", steps, count);
}

#define LIST_INPUTS                                                                                \
    .inputs = PORTS({"data"}, {"starts", TYPE_U, PORT_VALUE}, {"ends", TYPE_U, PORT_VALUE},        \
                    {"axes", TYPE_U, PORT_VALUE | PORT_OPTIONAL},                                  \
                    {"steps", TYPE_U, PORT_VALUE | PORT_OPTIONAL}),                                \
    .types[TYPE_U].accepted = ON_I32 | ON_I64

const op_def onnx_slice[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS, .inputs = PORTS({"data"}),
           .attrs = ATTRS(attrs, {ATTR(attrs, starts, ATTR_INTS), .doc = "The first positions."},
                          {ATTR(attrs, ends, ATTR_INTS), .doc = "The positions after the last."},
                          {ATTR(attrs, axes, ATTR_INTS), .optional = true,
                           .doc = "The first axes if left out."})),
     SINCE(10, ONNX_TENSORS, LIST_INPUTS), SINCE(13, ON_ALL, LIST_INPUTS)),
    .name = "Slice", .summary = "Takes starts:ends:steps along each of the axes.",
    .notes = "Negative positions count from the end, and all are clamped. Going backwards from a "
             "start before the first element takes that element, as the specification says; NumPy "
             "takes none. Going backwards to an end of INT32_MAX or INT64_MAX takes none; "
             "onnxruntime goes on to the first element.",
    .verified = ONNX_VERIFIED, .meaning = "slice", .types[TYPE_T] = {ON_COMPOUND},
    .outputs = PORTS({"output"}), .infer = infer, .prepare = prepare, .propose = propose);
