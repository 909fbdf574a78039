#include "ops/families/axes.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_OPSET_WITH_NEGATIVE_AXES = 11 };

static ptrdiff_t input_position(const op_def *def, const char *name)
{
    for (const port_def *port = def->inputs; port && port->name; port++)
        if (strcmp(port->name, name) == 0)
            return port - def->inputs;
    return -1;
}

int_argument argument_named(const op_node *node, const char *name)
{
    int_argument a = {.name = name, .is_known = true};
    ptrdiff_t position = input_position(node->def, name);
    const attr_def *attr = attr_find(node->def->attrs, name);
    if (position >= 0 && tensor_is_present(&node->in[position])) {
        a.input = &node->in[position];
        size_t count = tensor_count(a.input);
        a.is_given = true;
        a.count = !shape_is_known(&a.input->shape) ? SIZE_UNKNOWN
                  : count > INT64_MAX              ? INT64_MAX
                                                   : (int64_t)count;
        a.is_known = a.count == 0 || (a.count > 0 && a.input->data);
    } else if (attr && (attr->fallback || node_has_attr(node, name))) {
        const void *field = (const char *)node->attrs + attr->offset;
        a.is_given = true;
        a.is_scalar_attribute = attr->type == ATTR_INT;
        a.attribute = a.is_scalar_attribute ? field : ((const int_list *)field)->values;
        a.count = a.is_scalar_attribute ? 1 : (int64_t)((const int_list *)field)->count;
    }
    return a;
}

bool require_rank_between(op_ctx *ctx, const tensor *t, int min_rank, int max_rank)
{
    int rank = t->shape.rank;
    if (rank == RANK_UNKNOWN || (rank >= min_rank && rank <= max_rank))
        return true;
    if (min_rank == max_rank)
        return fail_shape(ctx, t, "%s has rank %d; give rank %d", t->name, rank, min_rank);
    return fail_shape(ctx, t, "%s has rank %d; give rank %d to %d", t->name, rank, min_rank,
                      max_rank);
}

bool require_list(op_ctx *ctx, const int_argument *a)
{
    return !a->input || require_rank_between(ctx, a->input, 1, 1);
}

bool require_count(op_ctx *ctx, const int_argument *a, int64_t count, const char *reason)
{
    return !a->is_given || a->count == SIZE_UNKNOWN || count < 0 || a->count == count ||
           fail_argument(ctx, a, "%s has %" PRId64 " value%s; give %" PRId64 ", %s", a->name,
                         a->count, plural((size_t)a->count), count, reason);
}

bool resolve_axis(op_ctx *ctx, const int_argument *a, int64_t index, int rank, int *axis)
{
    int64_t value = argument_at(a, index);
    const char *verb = a->is_scalar_attribute ? "is" : "holds";
    if (rank == 0)
        return fail_argument(ctx, a,
                             "%s %s %" PRId64 ", but a tensor of rank 0 has no axis; give one of "
                             "rank 1 or more",
                             a->name, verb, value);
    if (value < -rank || value >= rank)
        return fail_argument(ctx, a, "%s %s %" PRId64 ", but the rank is %d; give %d to %d",
                             a->name, verb, value, rank, -rank, rank - 1);
    *axis = (int)(value < 0 ? value + rank : value);
    return true;
}

bool resolve_node_axis(op_ctx *ctx, const op_node *node, int *axis)
{
    int_argument a = argument_named(node, "axis");
    return resolve_axis(ctx, &a, 0, node->in[0].shape.rank, axis);
}

static bool collect_axes(op_ctx *ctx, const int_argument *a, int rank, bool may_repeat,
                         axis_set *axes)
{
    *axes = 0;
    for (int64_t i = 0; i < a->count; i++) {
        int axis;
        if (!resolve_axis(ctx, a, i, rank, &axis))
            return false;
        if (axis_in(axis, *axes) && !may_repeat)
            return fail_argument(ctx, a, "%s names axis %d twice; give each once", a->name, axis);
        *axes |= 1u << axis;
    }
    return true;
}

bool resolve_repeatable_axes(op_ctx *ctx, const int_argument *a, int rank, axis_set *axes)
{
    return collect_axes(ctx, a, rank, true, axes);
}

bool resolve_distinct_axes(op_ctx *ctx, const int_argument *a, int rank, axis_set *axes)
{
    return collect_axes(ctx, a, rank, false, axes);
}

bool shape_of_rank(op_ctx *ctx, const tensor *t, int64_t rank, shape *s)
{
    if (rank > MAX_RANK)
        return fail(ctx, ERR_UNSUPPORTED, t->path,
                    "%s would have rank %" PRId64 "; opserve has ranks up to %d",
                    quoted(t->name).text, rank, MAX_RANK);
    *s = (shape){.rank = rank < 0 ? RANK_UNKNOWN : (int)rank};
    for (int axis = 0; axis < s->rank; axis++)
        s->dims[axis] = SIZE_UNKNOWN;
    return true;
}

bool argument_as_shape(op_ctx *ctx, const tensor *out, const int_argument *a, int64_t least,
                       shape *s)
{
    if (!require_list(ctx, a) || !shape_of_rank(ctx, out, a->count, s))
        return false;
    for (int axis = 0; a->is_known && axis < s->rank; axis++) {
        s->dims[axis] = argument_at(a, axis);
        if (s->dims[axis] < least)
            return fail_argument(ctx, a, "%s holds %" PRId64 "; give sizes of %" PRId64 " or more",
                                 a->name, s->dims[axis], least);
    }
    return true;
}

shape shape_reduced(const shape *s, axis_set axes, bool keep)
{
    shape reduced = {0};
    for (int axis = 0; axis < s->rank; axis++)
        if (keep || !axis_in(axis, axes))
            reduced.dims[reduced.rank++] = axis_in(axis, axes) ? 1 : s->dims[axis];
    return reduced;
}

void draft_argument(op_draft *draft, const char *name, const int64_t *values, size_t count)
{
    ptrdiff_t position = input_position(draft->def, name);
    if (position >= 0)
        draft_list(draft, &draft->in[position], values, count);
    else
        draft_set_ints(draft, name, values, count);
}

void draft_without(op_draft *draft, const char *name)
{
    ptrdiff_t position = input_position(draft->def, name);
    if (position >= 0)
        draft_omit(&draft->in[position]);
    else
        draft_unset(draft, name);
}

int64_t draft_spelling(op_draft *draft, int64_t axis, int rank)
{
    int opset = draft->call.opset;
    bool may_be_negative = opset == 0 || opset >= FIRST_OPSET_WITH_NEGATIVE_AXES;
    return may_be_negative && !draft->is_example && rng_one_in(draft->rng, 3) ? axis - rank : axis;
}

int64_t draft_axis(op_draft *draft, int rank)
{
    return draft_spelling(draft, rng_between(draft->rng, 0, rank > 0 ? rank - 1 : 0), rank);
}

void draft_permutation(op_draft *draft, int rank, int64_t order[MAX_RANK])
{
    for (int axis = 0; axis < rank; axis++) {
        int64_t other = rng_between(draft->rng, 0, axis);
        order[axis] = other == axis ? axis : order[other];
        order[other] = axis;
    }
}

size_t draft_axes(op_draft *draft, int rank, int64_t axes[MAX_RANK])
{
    draft_permutation(draft, rank, axes);
    for (int i = 0; i < rank; i++)
        axes[i] = draft_spelling(draft, axes[i], rank);
    return rank == 0 ? 0 : draft->is_example ? 1 : (size_t)rng_between(draft->rng, 1, rank);
}
