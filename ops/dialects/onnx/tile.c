#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/remap.h"
#include "ops/families/strided.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    tensor *out = &node->out[0];
    const int_argument repeats = argument_named(node, "repeats");
    if (!require_count(ctx, &repeats, in->rank, "one for each axis") ||
        !argument_as_shape(ctx, out, &repeats, 0, &out->shape))
        return false;
    for (int axis = 0; axis < out->shape.rank; axis++) {
        int64_t *size = &out->shape.dims[axis];
        if (in->rank == RANK_UNKNOWN || in->dims[axis] == SIZE_UNKNOWN || *size == SIZE_UNKNOWN)
            *size = SIZE_UNKNOWN;
        else if (__builtin_mul_overflow(*size, in->dims[axis], size))
            return fail(ctx, ERR_TOO_LARGE, out->path,
                        "repeats makes axis %d 2^63 long or more; give less", axis);
    }
    return true;
}

static int64_t source(const void *input_shape, int axis, int64_t at)
{
    return at % ((const shape *)input_shape)->dims[axis];
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    remap map = {.from = node->in[0].shape, .to = node->out[0].shape};
    axis_set repeated = 0;
    for (int axis = 0; axis < map.to.rank; axis++)
        repeated |= (axis_set)(map.to.dims[axis] != map.from.dims[axis]) << axis;
    if (repeated == 0)
        return prepare_plain_copy(ctx, node, plan);
    return remap_list_sources(ctx, node, &map, repeated, source, &map.from) &&
           remap_plan(ctx, plan, &map);
}

static void propose(op_draft *draft)
{
    const shape in = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    int64_t repeats[MAX_RANK];
    for (int axis = 0; axis < in.rank; axis++)
        repeats[axis] = rng_between(draft->rng, 1, in.rank > 2 ? 2 : 3);
    draft_argument(draft, "repeats", repeats, (size_t)in.rank);
}

const op_def onnx_tile[] = ONNX_VERSIONS(
    (SINCE(6, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Tile",
    .summary = "Repeats the input repeats[i] times along each axis i.", .verified = ONNX_VERIFIED,
    .meaning = "tile", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"input"}, {"repeats", TYPE_U, PORT_VALUE}), .outputs = PORTS({"output"}),
    .types[TYPE_U].accepted = ON_I64, .infer = infer, .prepare = prepare, .propose = propose);
