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

bool node_as_standard(op_ctx *ctx, const op_node *node, const op_def *standard, op_node *view)
{
    attr_value *values = ctx_alloc(ctx, 8 * sizeof node->attrs_given, sizeof *values);
    void *fields = ctx_zeroed(ctx, 1, standard->attrs_size);
    if (!values || !fields)
        return false;
    size_t count = 0;
    for (const attr_def *attr = node->def->attrs; attr && attr->name; attr++)
        if (node_has_attr(node, attr->name) && attr_find(standard->attrs, attr->name))
            values[count++] = attr_load(attr, node->attrs);
    *view = *node;
    view->def = standard;
    view->attrs = fields;
    return attrs_bind(ctx, standard->attrs, values, count, fields, &view->attrs_given);
}

bool refuse_if_used(op_ctx *ctx, bool is_used, const char *path, const char *name)
{
    return !is_used || fail(ctx, ERR_UNSUPPORTED, path, "opserve lacks %s; leave it out", name);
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

int64_t size_of_last(const tensor *t)
{
    return t->shape.rank > 0 ? t->shape.dims[t->shape.rank - 1] : SIZE_UNKNOWN;
}
