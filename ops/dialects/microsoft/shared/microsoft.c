#include "ops/dialects/microsoft/shared/microsoft.h"

op_node node_with_inputs(const op_node *node, tensor *inputs, size_t count)
{
    op_node view = *node;
    view.in = inputs;
    view.input_count = count;
    return view;
}

op_draft draft_with_inputs(const op_draft *draft, tensor *inputs, size_t count)
{
    op_draft view = *draft;
    view.in = view.call.inputs = inputs;
    view.call.input_count = count;
    return view;
}

shape with_channels_last(const shape *s)
{
    shape moved = *s;
    for (int axis = 1; axis < s->rank; axis++)
        moved.dims[axis] = s->dims[axis + 1 < s->rank ? axis + 1 : 1];
    return moved;
}

shape with_channels_first(const shape *s)
{
    shape moved = *s;
    for (int axis = 1; axis < s->rank; axis++)
        moved.dims[axis] = s->dims[axis > 1 ? axis - 1 : s->rank - 1];
    return moved;
}

bool require_axes(op_ctx *ctx, const tensor *t, shape wanted, const char *meaning)
{
    if (!tensor_is_present(t) || t->shape.rank == RANK_UNKNOWN)
        return true;
    bool fits = t->shape.rank == wanted.rank;
    for (int axis = 0; fits && axis < wanted.rank; axis++)
        fits = !sizes_differ(t->shape.dims[axis], wanted.dims[axis]);
    return fits || fail_shape(ctx, t, "%s has shape %s; give %s, which is %s here", t->name,
                              shape_phrase(&t->shape).text, meaning, shape_phrase(&wanted).text);
}

int64_t size_of_last(const tensor *t)
{
    return t->shape.rank > 0 ? t->shape.dims[t->shape.rank - 1] : SIZE_UNKNOWN;
}
