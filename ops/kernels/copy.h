/* Moving elements about, which needs only their size. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/per_isa.h"

/* to[r * to_row + c * to_column] = from[r * from_row + c * from_column]. They do not overlap. */
typedef struct {
    void *to;
    const void *from;
    ptrdiff_t rows, columns;
    ptrdiff_t to_row, to_column, from_row, from_column;
} copy_plane;

typedef struct {
    /* Indexed by element size. */
    void (*plane[9])(const copy_plane *p);
    /* Block i of `to` becomes block sources[i] of `from`. A block is `size` bytes. */
    void (*pick)(char *to, const char *from, const int64_t *sources, size_t count, size_t size);
} copy_kernels;

DECLARE_KERNEL(copy_kernels, copy);
