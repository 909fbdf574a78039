#include <inttypes.h>

#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/axes.h"
#include "ops/families/remap.h"

typedef struct {
    int64_t axis;
} attrs;

/* Checks the indices, and makes them count from the start in `sources` unless that is NULL. */
static bool read_indices(op_ctx *ctx, const op_node *node, int axis, int64_t *sources)
{
    const tensor *indices = &node->in[1];
    int64_t size = node->in[0].shape.dims[axis];
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(indices); i < count && keep_going(&pace, 1); i++) {
        int64_t index = tensor_integer(indices, i);
        if (index < -size || index >= size)
            return fail_key(ctx, ERR_SHAPE, indices->path, "data",
                            "element %zu of indices is %" PRId64 ", but data has size %" PRId64
                            " on axis %d; give %" PRId64 " to %" PRId64,
                            i, index, size, axis, -size, size - 1);
        if (sources)
            sources[i] = index < 0 ? index + size : index;
    }
    return ctx_check_time(ctx);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *data = &node->in[0].shape, *indices = &node->in[1].shape;
    tensor *out = &node->out[0];
    int axis;
    if (data->rank == RANK_UNKNOWN || indices->rank == RANK_UNKNOWN)
        return true;
    if (!resolve_node_axis(ctx, node, &axis) ||
        !shape_of_rank(ctx, out, data->rank + indices->rank - 1, &out->shape))
        return false;
    for (int i = 0; i < out->shape.rank; i++)
        out->shape.dims[i] = i < axis                   ? data->dims[i]
                             : i < axis + indices->rank ? indices->dims[i - axis]
                                                        : data->dims[i - indices->rank + 1];
    return !node->in[1].data || data->dims[axis] == SIZE_UNKNOWN ||
           read_indices(ctx, node, axis, NULL);
}

/* The indices are read on each run: in a language model they are the tokens. */
static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *data = &node->in[0];
    int axis = *(const int *)state;
    size_t count = tensor_count(&node->in[1]);
    int64_t *sources = ctx_alloc(ctx, count, sizeof *sources);
    remap map = {.from = data->shape, .to = data->shape};
    map.to.dims[axis] = (int64_t)count;
    map.sources[axis] = sources;
    return sources && read_indices(ctx, node, axis, sources) &&
           remap_copy(ctx, &map, dtype_size(data->dtype), data->data, node->out[0].data);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int *axis = ctx_alloc(ctx, 1, sizeof *axis);
    *plan = (op_plan){axis, execute};
    return axis && resolve_node_axis(ctx, node, axis);
}

static void propose(op_draft *draft)
{
    shape data = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK - 1);
    int64_t axis = rng_between(draft->rng, 0, data.rank - 1);
    draft_set_int(draft, "axis", draft_spelling(draft, axis, data.rank));
    draft->in[1].shape = (shape){draft->is_example ? 1 : (int)rng_between(draft->rng, 0, 2),
                                 {rng_between(draft->rng, 1, 4), 2}};
    double size = (double)data.dims[axis];
    draft_values(draft, &draft->in[1], draft_spelling(draft, 0, 1) < 0 ? -size : 0, size - 1);
}

const op_def onnx_gather[] =
    ONNX_VERSIONS((SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Gather",
                  .summary = "Replaces one axis with the positions on it that indices lists.",
                  .notes = "A negative index counts from the end. One out of range is refused. Of "
                           "each block of strings, onnxruntime copies only the first.",
                  .verified = ONNX_VERIFIED, .meaning = "gather", .types[TYPE_T] = {ON_COMPOUND},
                  .inputs = PORTS({"data"}, {"indices", TYPE_U}), .outputs = PORTS({"output"}),
                  .types[TYPE_U].accepted = ON_I32 | ON_I64,
                  .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "0",
                                         .doc = "The axis that indices runs along."}),
                  .infer = infer, .prepare = prepare, .propose = propose);
