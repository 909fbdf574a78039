#include <string.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/shape_rules.h"

enum { INDICES, DEPTH, VALUES };
enum { OFF, ON };

typedef struct {
    int64_t axis;
} attrs;

static bool read_axis(op_ctx *ctx, const op_node *node, int *axis)
{
    const int_argument given = argument_named(node, "axis");
    return resolve_axis(ctx, &given, 0, node->in[INDICES].shape.rank + 1, axis);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *indices = &node->in[INDICES], *depth = &node->in[DEPTH];
    shape *y = &node->out[0].shape;
    if (!require_one_number(ctx, depth) ||
        !require_shaped(ctx, &node->in[VALUES], SHAPE_OF(2), "the value for off, then that for on"))
        return false;
    const double size = depth->data ? trunc(tensor_real(depth, 0)) : SIZE_UNKNOWN;
    if (depth->data && !(size >= 1 && size < 0x1p62))
        return fail_data(ctx, depth, "depth is %g; give a size of 1 or more", size);
    if (indices->shape.rank == RANK_UNKNOWN)
        return true;
    int axis;
    if (!shape_of_rank(ctx, &node->out[0], indices->shape.rank + 1, y) ||
        !read_axis(ctx, node, &axis))
        return false;
    for (int i = 0; i < y->rank; i++)
        y->dims[i] = i == axis ? (int64_t)size : indices->shape.dims[i - (i > axis)];
    return true;
}

typedef struct {
    const op_node *node;
    size_t depth, inner;
} job;

static void mark(void *state, size_t begin, size_t end, size_t worker)
{
    const job *j = state;
    const tensor *values = &j->node->in[VALUES];
    const size_t size = dtype_size(values->dtype);
    for (size_t i = begin; i < end; i++) {
        const size_t line = i / j->inner, source = line / j->depth * j->inner + i % j->inner;
        const double index = trunc(tensor_real(&j->node->in[INDICES], source));
        const bool is_on =
            (index < 0 ? index + (double)j->depth : index) == (double)(line % j->depth);
        memcpy((char *)j->node->out[0].data + i * size,
               (const char *)values->data + (is_on ? ON : OFF) * size, size);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    enum { WORK_PER_ELEMENT = 16 };
    const shape *y = &node->out[0].shape;
    int axis;
    return read_axis(ctx, node, &axis) &&
           parallel_for(ctx, shape_count(y), WORK_PER_ELEMENT, mark,
                        &(job){node, (size_t)y->dims[axis], shape_product(y, axis + 1, y->rank)});
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    const int64_t depth = draft_small_size(draft, 6) + 1;
    const shape indices = draft_shape(draft, 1, 4);
    draft_input(draft, INDICES, indices, draft->is_example ? 0 : (double)-depth - 1, (double)depth);
    const tensor *drawn = &draft->in[INDICES];
    for (size_t i = 0; drawn->data && dtype_is_float(drawn->dtype) && i < tensor_count(drawn); i++)
        element_set_real(drawn->dtype, drawn->data, i, round(tensor_real(drawn, i)));
    draft_input(draft, DEPTH, (shape){0}, (double)depth, (double)depth);
    draft->in[VALUES].shape = SHAPE_OF(2);
    draft_set_int(draft, "axis", draft_axis(draft, indices.rank + 1));
}

const op_def onnx_one_hot[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_TENSORS | ON_COMPOUND), SINCE(28, ON_ALL | ON_COMPOUND)), .name = "OneHot",
    .summary = "Along a new axis, the value for on at each index, and that for off elsewhere.",
    .notes = "Floats go toward zero. A negative index counts from the end, and one out of range "
             "marks nothing.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "one_hot_from_end",
    .inputs = PORTS({"indices", TYPE_U}, {"depth", TYPE_V, PORT_VALUE}, {"values"}),
    .outputs = PORTS({"output"}), .types[TYPE_U].accepted = ONNX_NUMBERS,
    .types[TYPE_V].accepted = ONNX_NUMBERS,
    .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "-1", .doc = "The new axis."}),
    .infer = infer, .prepare = prepare, .propose = propose);
