#pragma once

#include <stddef.h>

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many parts cover `count`, if the last may be short. */
static inline size_t parts_of(size_t count, size_t part)
{
    return (count + part - 1) / part;
}
