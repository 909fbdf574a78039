#include "ops/dialects/onnx/shared/selection.h"

#include <string.h>

#include "ops/families/axes.h"

bool read_slices(op_ctx *ctx, const op_node *node, sliced *s)
{
    const shape *x = &node->in[0].shape;
    *s = (sliced){*x};
    if (!node_has_attr(node, "axis"))
        s->shape = (shape){1, {shape_is_known(x) ? (int64_t)shape_count(x) : SIZE_UNKNOWN}};
    else if (x->rank == RANK_UNKNOWN)
        return true;
    else if (!resolve_node_axis(ctx, node, &s->axis))
        return false;
    s->outer = shape_product(&s->shape, 0, s->axis);
    s->count = (size_t)s->shape.dims[s->axis];
    s->inner = shape_product(&s->shape, s->axis + 1, s->shape.rank);
    return true;
}

typedef struct {
    const char *from;
    char *to;
    const size_t *kept;
    size_t kept_count, all_count, bytes;
} slice_copy;

static void copy_runs(void *state, size_t begin, size_t end, size_t worker)
{
    const slice_copy *c = state;
    for (size_t i = begin; i < end; i++) {
        const size_t source = i / c->kept_count * c->all_count + c->kept[i % c->kept_count];
        memcpy(c->to + i * c->bytes, c->from + source * c->bytes, c->bytes);
    }
}

bool keep_slices(op_ctx *ctx, const op_node *node, const sliced *s, const size_t *kept,
                 size_t count)
{
    tensor *y = &node->out[0];
    y->shape = s->shape;
    y->shape.dims[s->axis] = (int64_t)count;
    if (!tensor_allocate(ctx, y))
        return false;
    slice_copy copy = {
        node->in[0].data, y->data, kept, count, s->count, s->inner * dtype_size(y->dtype)};
    return tensor_count(y) == 0 || parallel_for(ctx, s->outer * count, s->inner, copy_runs, &copy);
}

int64_t draft_slices(op_draft *draft)
{
    const shape x = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    if (rng_one_in(draft->rng, 3))
        return (int64_t)shape_count(&x);
    const int64_t axis = rng_between(draft->rng, 0, x.rank - 1);
    draft_set_int(draft, "axis", draft_spelling(draft, axis, x.rank));
    return x.dims[axis];
}
