/* What would make a tensor of the wrong shape or datatype match. */
#include <string.h>

#include "ops/verify/compare.h"

void read_transposed(const tensor *t, const shape *axes, size_t start, size_t count, void *out)
{
    size_t own_strides[MAX_RANK], strides[MAX_RANK], offset = 0, size = dtype_size(t->dtype);
    int64_t at[MAX_RANK];
    shape moved = {.rank = axes->rank};
    shape_strides(&t->shape, own_strides);
    for (int axis = 0; axis < moved.rank; axis++) {
        moved.dims[axis] = t->shape.dims[axes->dims[axis]];
        strides[axis] = own_strides[axes->dims[axis]];
    }
    shape_coordinates(&moved, start, at);
    for (int axis = 0; axis < moved.rank; axis++)
        offset += (size_t)at[axis] * strides[axis];
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)out + i * size, (const char *)t->data + offset * size, size);
        for (int axis = moved.rank - 1; axis >= 0; axis--) {
            offset += strides[axis];
            if (++at[axis] < moved.dims[axis])
                break;
            offset -= (size_t)at[axis] * strides[axis];
            at[axis] = 0;
        }
    }
}

static bool transpose_fits(const tensor_comparison *c, const shape *axes)
{
    enum { AT_ONCE = 16 }; /* few, as most orders fail at once */
    uint64_t moved[AT_ONCE];
    double moved_atols[AT_ONCE];
    const tensor atols = {
        .dtype = DT_F64, .shape = c->reference->shape, .data = (void *)c->tolerance.atols};
    op_tolerance tolerance = c->tolerance;
    tolerance.atols = atols.data ? moved_atols : NULL;
    for (size_t start = 0; start < c->elements; start += AT_ONCE) {
        size_t count = c->elements - start < AT_ONCE ? c->elements - start : AT_ONCE;
        read_transposed(c->reference, axes, start, count, moved);
        if (atols.data)
            read_transposed(&atols, axes, start, count, moved_atols);
        for (size_t i = 0; i < count; i++)
            if (!element_matches(&tolerance, c->given->dtype, moved, element_at(c->given, start),
                                 i))
                return false;
    }
    return true;
}

/* Completes `axes`, of which the first `placed` are chosen and in the set `used`. */
static bool find_axes(op_ctx *ctx, const tensor_comparison *c, shape *axes, int placed,
                      unsigned used)
{
    if (placed == axes->rank)
        return ctx_check_time(ctx) && transpose_fits(c, axes);
    for (int axis = 0; axis < axes->rank; axis++) {
        if ((used >> axis & 1u) || c->reference->shape.dims[axis] != c->given->shape.dims[placed])
            continue;
        axes->dims[placed] = axis;
        if (find_axes(ctx, c, axes, placed + 1, used | 1u << axis))
            return true;
        if (c->given->shape.dims[placed] == 1)
            break; /* any other axis of size 1 gives the same order */
    }
    return false;
}

static void mend_shape(op_ctx *ctx, tensor_comparison *c)
{
    remedy *r = &c->remedy;
    shape axes = {.rank = c->reference->shape.rank};
    if (c->off_count == 0) {
        r->name = "reshape";
        phrase_add(&r->detail, "The values are right, in order; reshape them to %s.",
                   shape_phrase(&c->reference->shape).text);
    } else if (axes.rank == c->given->shape.rank && find_axes(ctx, c, &axes, 0, 0)) {
        *r = (remedy){"transpose", .axes = axes};
        phrase_add(&r->detail, "It is the reference transposed by the axes %s; undo that.",
                   shape_phrase(&axes).text);
    }
}

/* Whether the user's numbers plus `offset` are the reference's, in the narrower float type. */
static bool numbers_fit(const tensor_comparison *c, double offset)
{
    dtype own = c->reference->dtype, other = c->given->dtype;
    bool own_is_float = dtype_in(own, ON_FLOATS);
    bool narrows =
        own_is_float && dtype_in(other, ON_FLOATS) && dtype_size(other) < dtype_size(own);
    dtype common = narrows ? other : own_is_float ? own : DT_F64;
    op_tolerance in_steps = {.is_relative = true, .atol = (double)c->tolerance.ulps};
    const op_tolerance *bound =
        own_is_float || c->tolerance.is_relative ? &c->tolerance : &in_steps;
    for (size_t i = 0; i < c->elements; i++) {
        uint64_t wanted, got;
        double number = tensor_real(c->given, i);
        element_set_real(common, &wanted, 0, tensor_real(c->reference, i));
        element_set_real(common, &got, 0, offset != 0 ? number + offset : number);
        op_tolerance own_bound = tolerance_from(bound, i);
        if (!element_matches(&own_bound, common, &wanted, &got, 0))
            return false;
    }
    return true;
}

static void mend_dtype(tensor_comparison *c)
{
    remedy *r = &c->remedy;
    dtype own = c->reference->dtype, other = c->given->dtype;
    if (dtype_in(own, ON_COMPOUND) || dtype_in(other, ON_COMPOUND))
        return;
    tensor reread = *c->given;
    reread.dtype = own;
    bool can_reread = tensor_bytes(c->given) == tensor_bytes(c->reference) &&
                      (uintptr_t)reread.data % dtype_size(own) == 0;
    bool counts_agree = tensor_count(c->given) == c->elements;
    int offset = own == DT_I8 && other == DT_U8 ? -128 : own == DT_U8 && other == DT_I8 ? 128 : 0;
    if (can_reread && next_mismatch(&c->tolerance, c->reference, &reread, 0) == c->elements) {
        r->name = "reinterpret";
        phrase_add(&r->detail, "The bytes are right; read them as %s.", dtype_name(own));
    } else if (counts_agree && numbers_fit(c, 0)) {
        r->name = "convert";
        phrase_add(&r->detail, "The numbers are right, as far as %s holds them; store them as %s.",
                   dtype_name(other), dtype_name(own));
    } else if (counts_agree && offset != 0 && numbers_fit(c, offset)) {
        r->name = "offset";
        phrase_add(&r->detail, "The codes are right but for their offset; add %d to each.", offset);
    }
}

bool find_remedy(op_ctx *ctx, tensor_comparison *c)
{
    if (c->wrong_dtype)
        mend_dtype(c);
    else if (c->is_paired)
        mend_shape(ctx, c);
    return ctx_check_time(ctx);
}
