#include <math.h>
#include <string.h>

#include "ops/kernels/simd/tile_rows.h"

#ifdef __AVX2__
#include "ops/kernels/simd/integer_tiles.h"
#else
ALWAYS_INLINE void add_pair(uint32_t *sums, const int16_t *even, const int16_t *odd,
                            size_t lane_step, const int16_t *w)
{
    for (size_t lane = 0; lane < LANES; lane++)
        sums[lane] += (uint32_t)(even[lane * lane_step] * w[2 * lane] +
                                 odd[lane * lane_step] * w[2 * lane + 1]);
}

ALWAYS_INLINE void sum_rows(const tile *t, bool is_depthwise)
{
    for (size_t row = 0; row < t->rows; row++) {
        uint32_t sums[LANES];
        memcpy(sums, t->initial, sizeof sums);
        const int16_t *x = (const int16_t *)t->input + t->row_starts[row], *w = t->weights;
        for (size_t run = 0; run < t->runs; run += is_depthwise ? 2 : 1) {
            for (size_t i = 0; i < t->run_length; i += 2, w += 2 * (size_t)LANES) {
                const int16_t *even = x + t->run_starts[run] + i;
                add_pair(sums, even, is_depthwise ? x + t->run_starts[run + 1] : even + 1,
                         is_depthwise, w);
            }
        }
        memcpy((uint32_t *)t->sums + row * LANES, sums, sizeof sums);
    }
}

static void dense(const tile *t)
{
    sum_rows(t, false);
}

static void depthwise(const tile *t)
{
    sum_rows(t, true);
}

static int64_t rescale_lane(const lane_rescalers *r, size_t lane, int64_t x)
{
    if (r->uses_ratio)
        return (int64_t)nearbyintf(fmaxf(INT16_MIN, fminf((float)x * r->ratio[lane], INT16_MAX)));
    return (x * r->multiplier[lane] + r->offset[lane] - (x < 0 ? r->negative_step[lane] : 0)) >>
           (32 + r->shift[lane]);
}

static void requantize(const tile_output *o, const lane_rescalers *r)
{
    for (size_t row = 0; row < o->rows; row++) {
        const int32_t *sums = (const int32_t *)o->sums + row * LANES;
        uint8_t *out = (uint8_t *)o->out + row * o->row_step;
        for (size_t lane = 0; lane < o->lanes; lane++) {
            int64_t code = rescale_lane(r, lane, sums[lane]) + r->zero_point;
            code = code < r->min ? r->min : code;
            out[lane] = (uint8_t)(code > r->max ? r->max : code) ^ r->flip;
        }
    }
}

static size_t centre_vectors(int16_t *to, const uint8_t *from, size_t count, uint8_t flip,
                             int16_t zero_point)
{
    return 0;
}

static void widen(int16_t *to, const int8_t *from, size_t pairs, const int8_t *zero_points)
{
    for (size_t i = 0; i < pairs * 2 * LANES; i++)
        to[i] = (int16_t)(from[i] - zero_points[i / 2 % LANES]);
}

static void lone_row(const tile *t, const int8_t *zero_points)
{
    uint32_t sums[LANES];
    int16_t pair[2 * LANES];
    memcpy(sums, t->initial, sizeof sums);
    const int8_t *w = t->weights;
    for (size_t run = 0; run < t->runs; run++) {
        const int16_t *x = (const int16_t *)t->input + t->row_starts[0] + t->run_starts[run];
        for (size_t i = 0; i < t->run_length; i += 2, w += 2 * (size_t)LANES) {
            widen(pair, w, 1, zero_points);
            add_pair(sums, x + i, x + i + 1, 0, pair);
        }
    }
    memcpy(t->sums, sums, sizeof sums);
}
#endif

ALWAYS_INLINE void centre_rows(block_copy b, size_t columns, bool are_adjacent, uint8_t flip,
                               int16_t zero_point)
{
    for (size_t row = 0; row < b.rows; row++) {
        int16_t *to = (int16_t *)b.to + row * b.to_row_step;
        const uint8_t *from = (const uint8_t *)b.from + row * b.from_row_step;
        size_t i = are_adjacent ? centre_vectors(to, from, columns, flip, zero_point) : 0;
        for (; i < columns; i++)
            to[i] = (int16_t)((from[i * b.from_column_step] ^ flip) - zero_point);
    }
}

static void centre(const block_copy *b, uint8_t flip, int16_t zero_point)
{
    if (b->from_column_step == 1 && b->columns == LANES)
        centre_rows(*b, LANES, true, flip, zero_point);
    else
        centre_rows(*b, b->columns, b->from_column_step == 1, flip, zero_point);
}

const integer_tile_kernels ISA_NAME(integer_tiles) = {dense,      depthwise, lone_row,
                                                      requantize, centre,    widen};
