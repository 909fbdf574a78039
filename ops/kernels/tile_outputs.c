#include "ops/kernels/tile_outputs.h"

#include "ops/kernels/nan.h"
#include "ops/kernels/rescale_lane.h"

#if defined(__AVX512F__)
#include "ops/kernels/simd/requantize_avx512.h"
#elif defined(__AVX2__)
#include "ops/kernels/simd/requantize_avx2.h"
#elif defined(KERNELS_NEON)
#include "ops/kernels/simd/requantize_neon.h"
#else
ALWAYS_INLINE void requantize_rows(tile_output o, const lane_rescalers *r, rescaling how)
{
    for (size_t row = 0; row < o.rows; row++) {
        const int32_t *sums = (const int32_t *)o.sums + row * LANES;
        uint8_t *out = (uint8_t *)o.out + row * o.row_step;
        for (size_t lane = 0; lane < o.lanes; lane++)
            out[lane] = code_of_lane(r, lane, sums[lane], how);
    }
}
#endif

static void requantize(const tile_output *o, const lane_rescalers *r)
{
    if (r->uses_ratio)
        requantize_rows(*o, r, BY_RATIO);
    else if (r->negative_steps != 0)
        requantize_rows(*o, r, BY_MULTIPLIER_AND_SIGN);
    else
        requantize_rows(*o, r, BY_MULTIPLIER);
}

ALWAYS_INLINE void finish_lanes(tile_output o, size_t lanes, const float *bias, float min,
                                float max)
{
    for (size_t row = 0; row < o.rows; row++) {
        const float *sums = (const float *)o.sums + row * LANES;
        float *out = (float *)o.out + row * o.row_step;
        /* Unrolled first, as gcc would have it, this loop stays scalar. */
#pragma GCC unroll 2
        INDEPENDENT
        for (size_t lane = 0; lane < lanes; lane++) {
            float value = sums[lane] + bias[lane];
            value = value < min ? min : value;
            out[lane] = settled_f32(value > max ? max : value);
        }
    }
}

static void finish_floats(const tile_output *o, const float *bias, float min, float max)
{
    if (o->lanes == LANES)
        finish_lanes(*o, LANES, bias, min, max);
    else
        finish_lanes(*o, o->lanes, bias, min, max);
}

static void subtract_zero_points(int32_t *sums, size_t rows, const uint32_t *row_totals,
                                 const int8_t *zero_points)
{
    uint32_t factors[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        factors[lane] = (uint32_t)zero_points[lane];
    for (size_t row = 0; row < rows; row++, sums += LANES) {
        const uint32_t total = row_totals[row];
#pragma GCC unroll 2
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] = (int32_t)((uint32_t)sums[lane] - total * factors[lane]);
    }
}

const tile_output_kernels ISA_NAME(tile_outputs) = {
    finish_floats,
    requantize,
    subtract_zero_points,
#ifdef __AVX512F__
    requantize_strip,
#endif
};
