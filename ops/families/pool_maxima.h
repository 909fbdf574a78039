/* The usual max pool, faster than pool.c's general loops and with the same bits. A band of the
 * input is copied among padding that loses every comparison, so that all windows are alike. */
#pragma once

#include "ops/families/pool.h"

typedef struct {
    window_axis rows, columns;
    size_t inner;       /* channels that lie side by side */
    size_t width;       /* of the padded input, in elements */
    size_t band_height; /* in outputs; 0 if this way does not suit the pool */
    const size_t *tap_starts;
} padded_pool;

bool padded_pool_prepare(op_ctx *ctx, const pool_spec *spec, dtype type, size_t inner,
                         padded_pool *p);
bool padded_pool_run(op_ctx *ctx, const op_node *node, const pool_spec *spec, const tallier *t,
                     const padded_pool *p);
