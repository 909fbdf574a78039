/* What lane_rescalers do to one sum, in plain C. */
#pragma once

#include <math.h>

#include "ops/kernels/tile_outputs.h"

/* Each way has a loop of its own. */
typedef enum { BY_RATIO, BY_MULTIPLIER, BY_MULTIPLIER_AND_SIGN } rescaling;

/* The way that serves all these panels, which agree on whether they use a ratio. */
static inline rescaling rescaling_of(const lane_rescalers *const *panels, size_t count)
{
    if (panels[0]->uses_ratio)
        return BY_RATIO;
    for (size_t i = 0; i < count; i++)
        if (panels[i]->negative_steps != 0)
            return BY_MULTIPLIER_AND_SIGN;
    return BY_MULTIPLIER;
}

ALWAYS_INLINE int64_t rescale_lane(const lane_rescalers *r, size_t lane, int64_t x, rescaling how)
{
    if (how == BY_RATIO)
        return (int64_t)nearbyintf(fmaxf(INT16_MIN, fminf((float)x * r->ratio[lane], INT16_MAX)));
    return (x * r->multiplier[lane] + r->offset[lane] - (x < 0 ? negative_step(r, lane) : 0)) >>
           (32 + r->shift[lane]);
}

ALWAYS_INLINE uint8_t code_of_lane(const lane_rescalers *r, size_t lane, int32_t sum, rescaling how)
{
    int64_t code = rescale_lane(r, lane, sum, how) + r->zero_point;
    code = code < r->min ? r->min : code;
    return (uint8_t)(code > r->max ? r->max : code) ^ r->flip;
}
