#include "ops/core/shape.h"

bool shape_is_known(const shape *s)
{
    for (int axis = 0; axis < s->rank; axis++)
        if (s->dims[axis] < 0)
            return false;
    return s->rank != RANK_UNKNOWN;
}

bool shape_equal(const shape *a, const shape *b)
{
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] != b->dims[axis])
            return false;
    return true;
}

size_t shape_product(const shape *s, int first, int last)
{
    size_t product = 1;
    for (int axis = first; axis < last; axis++)
        if (s->dims[axis] >= 0 && __builtin_mul_overflow(product, s->dims[axis], &product))
            product = SIZE_MAX;
    return product;
}

size_t shape_count(const shape *s)
{
    return shape_product(s, 0, s->rank);
}

void shape_strides(const shape *s, size_t strides[MAX_RANK])
{
    size_t stride = 1;
    for (int axis = s->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= (size_t)s->dims[axis];
    }
}

void shape_coordinates(const shape *s, size_t index, int64_t coordinates[MAX_RANK])
{
    for (int axis = s->rank - 1; axis >= 0; axis--) {
        coordinates[axis] = (int64_t)(index % (size_t)s->dims[axis]);
        index /= (size_t)s->dims[axis];
    }
}
