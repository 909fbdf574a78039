#include "ops/core/draft.h"

#include <math.h>
#include <string.h>

#include "ops/core/byte_string.h"

/* Beyond this many elements, further axes stay short. */
enum { MODEST_COUNT = 48 };

int64_t draft_size(op_draft *draft)
{
    if (draft->is_example)
        return rng_between(draft->rng, 2, 3);
    bool is_short = draft->max_size > 5 && !rng_one_in(draft->rng, 3);
    return rng_between(draft->rng, 1, is_short ? 5 : draft->max_size);
}

static int within(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

shape draft_shape(op_draft *draft, int min_rank, int max_rank)
{
    shape s = {.rank = (int)rng_between(draft->rng, within(draft->min_rank, min_rank, max_rank),
                                        within(draft->max_rank, min_rank, max_rank))};
    int64_t count = 1;
    for (int axis = s.rank - 1; axis >= 0; axis--) {
        int64_t size = draft_size(draft);
        s.dims[axis] = count > MODEST_COUNT && size > 2 ? 1 + size % 2 : size;
        count *= s.dims[axis];
    }
    return s;
}

static size_t attr_position(const op_call *call, const char *name)
{
    size_t at = 0;
    while (at < call->attr_count && strcmp(call->attrs[at].name, name) != 0)
        at++;
    return at;
}

void draft_set(op_draft *draft, attr_value value)
{
    /* One hook may serve several versions of an operator, of which only some have the attribute. */
    size_t at = attr_position(&draft->call, value.name);
    if (at < draft->fixed_attrs || !attr_find(draft->def->attrs, value.name))
        return;
    draft->call.attrs[at] = value;
    draft->call.attr_count += at == draft->call.attr_count;
}

void draft_unset(op_draft *draft, const char *name)
{
    size_t at = attr_position(&draft->call, name);
    if (at >= draft->fixed_attrs && at < draft->call.attr_count)
        draft->call.attrs[at] = draft->call.attrs[--draft->call.attr_count];
}

void draft_set_int(op_draft *draft, const char *name, int64_t value)
{
    draft_set(draft, (attr_value){name, VALUE_INT, .integer = value});
}

void draft_set_real(op_draft *draft, const char *name, double value)
{
    draft_set(draft, (attr_value){name, VALUE_REAL, .real = value});
}

void draft_set_text(op_draft *draft, const char *name, const char *text)
{
    if (text)
        draft_set(draft, (attr_value){name, VALUE_TEXT, .text = text});
}

void draft_set_ints(op_draft *draft, const char *name, const int64_t *values, size_t count)
{
    const int64_t *copy = ctx_copy(draft->ctx, values, count * sizeof *values);
    if (copy)
        draft_set(draft, (attr_value){name, VALUE_INTS, .ints = {count, copy}});
}

const void *draft_attrs(op_draft *draft)
{
    uint32_t given;
    void *fields = ctx_zeroed(draft->ctx, 1, draft->def->attrs_size);
    bool bound = fields && attrs_bind(draft->ctx, draft->def->attrs, draft->call.attrs,
                                      draft->call.attr_count, fields, &given);
    return bound ? fields : NULL;
}

void draft_list(op_draft *draft, tensor *t, const int64_t *values, size_t count)
{
    t->shape = (shape){1, {(int64_t)count}};
    if (!tensor_is_present(t) || !tensor_allocate(draft->ctx, t))
        return;
    for (size_t i = 0; i < count; i++) {
        if (dtype_is_float(t->dtype))
            element_set_real(t->dtype, t->data, i, (double)values[i]);
        else
            element_set_bits(t->dtype, t->data, i, (uint64_t)values[i]);
    }
}

/* From so few that equal ones turn up. An example has only the first, plain ones. */
static void draw_strings(op_draft *draft, tensor *t)
{
    enum { PLAIN_WORDS = 4 };
    static const char *const words[] = {"one", "two",      "three",   "one two", "",
                                        "One", " a  b c ", "a,\"b\"", "größe",   "数"};
    const int64_t last = (draft->is_example ? PLAIN_WORDS : (int64_t)COUNT_OF(words)) - 1;
    uint64_t made[COUNT_OF(words)] = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        element_set_string(draft->ctx, made, i, (byte_span){words[i], strlen(words[i])});
    for (size_t i = 0, count = tensor_count(t); i < count; i++)
        ((uint64_t *)t->data)[i] = made[rng_between(draft->rng, 0, last)];
}

void draft_values(op_draft *draft, tensor *t, double low, double high)
{
    if (t->dtype == DT_C64) {
        tensor parts = complex_parts(t);
        draft_values(draft, &parts, low, high);
        t->data = parts.data;
        return;
    }
    if (!tensor_is_present(t) || !tensor_allocate(draft->ctx, t))
        return;
    if (t->dtype == DT_BYTES) {
        draw_strings(draft, t);
        return;
    }
    bool is_float = dtype_is_float(t->dtype);
    double lowest = fmax((double)dtype_min(t->dtype), -0x1p62);
    double highest = fmin((double)dtype_max(t->dtype), 0x1p62);
    int64_t first = (int64_t)fmin(fmax(ceil(low), lowest), highest);
    int64_t last = (int64_t)fmax(fmin(floor(high), highest), (double)first);
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        if (!is_float) {
            element_set_bits(t->dtype, t->data, i, (uint64_t)rng_between(draft->rng, first, last));
            continue;
        }
        double value = rng_real(draft->rng, low, high), plain = round(value * 4) / 4 + 0.0;
        bool use_plain = draft->is_example && plain >= low && plain <= high;
        element_set_real(t->dtype, t->data, i, use_plain ? plain : value);
    }
}

void draft_quantize(op_draft *draft, tensor *t, double scale, int64_t zero_point)
{
    const double *scales = ctx_copy(draft->ctx, &scale, sizeof scale);
    const int64_t *zero_points = ctx_copy(draft->ctx, &zero_point, sizeof zero_point);
    if (scales && zero_points)
        t->quant = (quantization){.count = 1, .scales = scales, .zero_points = zero_points};
}
