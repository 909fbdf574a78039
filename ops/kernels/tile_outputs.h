/* Turning one panel's sums into outputs. */
#pragma once

#include "ops/kernels/tiles.h"

/* From sums[row][lane] to out[row * row_step + lane], for the first `lanes` lanes. The sums have
 * SPARE_ROWS after their last. */
typedef struct {
    const void *sums;
    void *out;
    size_t rows, lanes, row_step;
} tile_output;

/* A lane's sum x becomes (x * multiplier + offset - (x < 0 ? negative_step : 0)) >> (32 + shift),
 * which is each of the usual fixed-point roundings for a ratio below 0.5; or else the FP32 product
 * x * ratio, rounded to even. */
typedef struct {
    int64_t offset[LANES];
    union {
        int32_t multiplier[LANES];
        float ratio[LANES];
    };
    uint8_t shift[LANES];
    uint16_t negative_steps; /* a bit for each lane: the step is 2^31, and otherwise 0 */
    bool uses_ratio;
    /* As INT8 codes. `flip` is 0x80 to store UINT8, else 0. */
    int8_t zero_point, min, max;
    uint8_t flip;
} lane_rescalers;

static inline uint32_t negative_step(const lane_rescalers *r, size_t lane)
{
    return (uint32_t)r->negative_steps >> lane << 31;
}

typedef struct {
    /* Adds bias[lane] and clamps. `out` may be `sums`. */
    void (*finish_floats)(const tile_output *o, const float *bias, float min, float max);
    void (*requantize)(const tile_output *o, const lane_rescalers *r);
    /* Takes row_totals[row] * zero_points[lane] from each sum. */
    void (*subtract_zero_points)(int32_t *sums, size_t rows, const uint32_t *row_totals,
                                 const int8_t *zero_points);
    /* For the 2 or more panels that `lanes` fill, whose sums are `panel_step` apart. They agree on
     * whether they use a ratio. NULL if a panel's codes already fill this set's vectors. */
    void (*requantize_strip)(const tile_output *o, size_t panel_step,
                             const lane_rescalers *const *panels);
} tile_output_kernels;

DECLARE_KERNEL(tile_output_kernels, tile_outputs);
