#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ops/core/sizes.h"

enum { MAX_RANK = 8, RANK_UNKNOWN = -1, SIZE_UNKNOWN = -1 };

/* Row-major. Unknown ranks and sizes reach `infer`, never `prepare`. */
typedef struct {
    int rank;
    int64_t dims[MAX_RANK];
} shape;

bool shape_is_known(const shape *s);
bool shape_equal(const shape *a, const shape *b);

/* The product of the known sizes on axes [first, last). SIZE_MAX stands for anything larger. */
size_t shape_product(const shape *s, int first, int last);
size_t shape_count(const shape *s);

/* Elements between neighbours on each axis. */
void shape_strides(const shape *s, size_t strides[MAX_RANK]);

void shape_coordinates(const shape *s, size_t index, int64_t coordinates[MAX_RANK]);

/* The size `back` axes from the end, with a short shape padded by ones. */
static inline int64_t size_from_end(const shape *s, int back)
{
    return back < s->rank ? s->dims[s->rank - 1 - back] : 1;
}
