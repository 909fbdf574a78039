#include "ops/families/shape_rules.h"

#include <inttypes.h>

#include "ops/core/cancel.h"

int64_t size_sum(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == SIZE_UNKNOWN || b == SIZE_UNKNOWN)
        return SIZE_UNKNOWN;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

int64_t size_product(int64_t a, int64_t b)
{
    int64_t product;
    if (a == SIZE_UNKNOWN || b == SIZE_UNKNOWN)
        return SIZE_UNKNOWN;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

bool require_shaped(op_ctx *ctx, const tensor *t, shape wanted, const char *axes)
{
    if (!tensor_is_present(t) || t->shape.rank == RANK_UNKNOWN || wanted.rank == RANK_UNKNOWN)
        return true;
    bool fits = t->shape.rank == wanted.rank;
    for (int axis = 0; fits && axis < wanted.rank; axis++)
        fits = !sizes_differ(t->shape.dims[axis], wanted.dims[axis]);
    return fits || fail_shape(ctx, t, "%s has shape %s; give %s: %s", t->name,
                              shape_phrase(&t->shape).text, shape_phrase(&wanted).text, axes);
}

bool require_one_number(op_ctx *ctx, const tensor *t)
{
    return !tensor_is_present(t) || !shape_is_known(&t->shape) || tensor_count(t) == 1 ||
           fail_shape(ctx, t, "%s has shape %s; give one number", t->name,
                      shape_phrase(&t->shape).text);
}

bool split_size(op_ctx *ctx, const tensor *t, int axis, int64_t parts, const char *divisor,
                int64_t *size)
{
    const int64_t whole = size_on(t, axis);
    *size = SIZE_UNKNOWN;
    if (whole == SIZE_UNKNOWN || parts == SIZE_UNKNOWN)
        return true;
    if (parts == 0 || whole % parts != 0)
        return fail_shape(ctx, t,
                          "%s has size %" PRId64 " on axis %d, and %s is %" PRId64
                          "; give a multiple of that",
                          t->name, whole, axis, divisor, parts);
    *size = whole / parts;
    return true;
}

bool read_size(op_ctx *ctx, const tensor *t, int64_t least, int64_t *size)
{
    *size = SIZE_UNKNOWN;
    if (!require_one_number(ctx, t))
        return false;
    if (!t->data)
        return true;
    *size = tensor_integer(t, 0);
    return *size >= least ||
           fail_data(ctx, t, "%s is %" PRId64 "; give %" PRId64 " or more", t->name, *size, least);
}

bool require_integers_within(op_ctx *ctx, const tensor *t, int64_t low, int64_t high)
{
    pacer pace = {ctx};
    const size_t count = tensor_is_present(t) ? tensor_count(t) : 0;
    for (size_t i = 0; i < count && keep_going(&pace, 1); i++) {
        const int64_t value = tensor_integer(t, i);
        if (value < low || value > high)
            return fail_data(ctx, t, "%s holds %" PRId64 "; give %" PRId64 " to %" PRId64, t->name,
                             value, low, high);
    }
    return ctx_check_time(ctx);
}

void draft_input(op_draft *draft, size_t port, shape s, double low, double high)
{
    if (port >= draft->call.input_count || !tensor_is_present(&draft->in[port]))
        return;
    draft->in[port].shape = s;
    draft_values(draft, &draft->in[port], low, high);
}

int64_t draft_small_size(op_draft *draft, int64_t most)
{
    const int64_t allowed = draft->is_example ? 2 : draft->max_size;
    return rng_between(draft->rng, 1, most < allowed ? most : allowed);
}

void draft_output_count(op_draft *draft, size_t least)
{
    const size_t most = draft->is_example ? least : port_count(draft->def->outputs);
    draft->call.output_count = (size_t)rng_between(draft->rng, (int64_t)least, (int64_t)most);
}
