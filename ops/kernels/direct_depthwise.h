/* A 3 by 3 depthwise layer on bytes with their channels last, from input to codes in one pass.
 * Its tiles would spend most of their time on staging and on storing sums. */
#pragma once

#include "ops/kernels/tile_outputs.h"

enum { DIRECT_SIDE = 3 };

/* Some rows of the output, for the channels of up to MOST_PANELS panels. */
typedef struct depthwise_block {
    const uint8_t *input; /* the image's first position */
    uint8_t *out;         /* the first row */
    size_t lanes, position_step;
    ptrdiff_t height, width; /* of the input */
    ptrdiff_t top, left;     /* where the first output's window begins */
    ptrdiff_t rows, columns;
    ptrdiff_t row_stride, column_stride; /* the second is 1 or 2 */
    uint8_t flip;                        /* makes an input unsigned */
    uint8_t padding;                     /* unsigned already */
    /* By panel, as for FORM_DEPTHWISE_QUAD. Those beyond `lanes` repeat another; if the lanes fill
     * no more than the first half, the second half repeats that. */
    const char *weights[MOST_PANELS];
    const int32_t *initial[MOST_PANELS];
    const lane_rescalers *rescalers[MOST_PANELS];
} depthwise_block;
