/* What the float and integer tiles share: keeping several rows' sums in registers. */
#pragma once

#include "ops/kernels/tiles.h"

/* Two registers a row leave four of AVX2's sixteen for the operands. */
enum { DENSE_ROWS = 6, DEPTHWISE_ROWS = 4 };

/* Defines the tile_fn `name`, which covers a tile by calls of step(tile, first row, rows) with a
 * constant count of at most `most`. It avoids leaving one or two rows, which wait on latency. */
#define TILE_IN_STEPS(name, step, most)                                                            \
    static void name(const tile *given)                                                            \
    {                                                                                              \
        const tile t = *given;                                                                     \
        size_t row = 0;                                                                            \
        for (; t.rows - row == (most) || t.rows - row > ((most) > 4 ? (most) + 2 : (most));        \
             row += (most))                                                                        \
            step(&t, row, most);                                                                   \
        for (; (most) > 4 && t.rows - row >= 4; row += 4)                                          \
            step(&t, row, 4);                                                                      \
        if (t.rows - row == 3)                                                                     \
            step(&t, row, 3);                                                                      \
        else                                                                                       \
            for (; row < t.rows; row++)                                                            \
                step(&t, row, 1);                                                                  \
    }
