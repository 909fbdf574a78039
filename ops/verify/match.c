#include "ops/verify/match.h"

#include <math.h>
#include <string.h>

enum { COMPARED_AT_ONCE = 1024 };

/* A key that orders elements as their values do, with neighbours one apart. */
static uint64_t ordinal(dtype type, const void *data, size_t index)
{
    uint64_t bits = element_bits(type, data, index);
    uint64_t sign = (uint64_t)1 << (8 * dtype_size(type) - 1);
    if (dtype_in(type, ON_FLOATS) && (bits & sign))
        return ~bits & (sign - 1);
    return dtype_in(type, ON_FLOATS | ON_SIGNED) ? bits ^ sign : bits;
}

uint64_t ulp_distance(dtype type, const void *a, const void *b, size_t index)
{
    int nans =
        (isnan(element_real(type, a, index)) != 0) + (isnan(element_real(type, b, index)) != 0);
    if (nans > 0)
        return nans == 2 ? 0 : UINT64_MAX;
    uint64_t x = ordinal(type, a, index), y = ordinal(type, b, index);
    return x > y ? x - y : y - x;
}

bool element_matches(const op_tolerance *tolerance, dtype type, const void *reference,
                     const void *given, size_t index)
{
    uint64_t steps = ulp_distance(type, reference, given, index);
    if (steps == 0)
        return true;
    double wanted = element_real(type, reference, index), got = element_real(type, given, index);
    if (!isfinite(wanted) || !isfinite(got))
        return false;
    if (!tolerance->is_relative)
        return steps <= tolerance->ulps;
    double error = dtype_in(type, ON_FLOATS) ? fabs(got - wanted) : (double)steps;
    return error <= tolerance->atol + tolerance->rtol * fabs(wanted);
}

size_t next_mismatch(const op_tolerance *tolerance, const tensor *reference, const tensor *given,
                     size_t start)
{
    size_t count = tensor_count(reference), size = dtype_size(reference->dtype);
    while (start < count) {
        size_t end = count - start > COMPARED_AT_ONCE ? start + COMPARED_AT_ONCE : count;
        if (memcmp((const char *)reference->data + start * size,
                   (const char *)given->data + start * size, (end - start) * size) == 0)
            start = end;
        for (; start < end; start++)
            if (!element_matches(tolerance, reference->dtype, reference->data, given->data, start))
                return start;
    }
    return count;
}

op_tolerance default_tolerance(const op_def *def, dtype type)
{
    return dtype_in(type, ON_FLOATS) ? def->tolerance : (op_tolerance){0};
}
