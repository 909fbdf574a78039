#include "ops/dialects/onnx/shared/random_draws.h"

#include "ops/families/points.h"
#include "ops/kernels/math64.h"

enum { MULTIPLIER = 16807, MODULUS = 0x7fffffff };

/* The first draw from a small seed is tiny, so this one is large. */
enum { USUAL_SEED = 1234567891 };

random_draws start_draws(const op_node *node, double seed, dtype lane)
{
    const uint32_t bits = fabs(seed) < 0x1p63 ? (uint32_t)(int64_t)seed : 0;
    const uint64_t state = (node_has_attr(node, "seed") ? bits : USUAL_SEED) % MODULUS;
    return (random_draws){state > 0 ? state : 1, lane};
}

/* From 0 to MODULUS - 2. */
static double next_digit(random_draws *d)
{
    d->state = d->state * MULTIPLIER % MODULUS;
    return (double)(d->state - 1);
}

double draw_uniform(random_draws *d)
{
    const double base = MODULUS - 1, low = next_digit(d);
    if (d->lane == DT_F32)
        return fminf((float)low / (float)base, 1 - 0x1p-24f);
    return fmin((low + next_digit(d) * base) / (base * base), 1 - 0x1p-53);
}

/* Marsaglia's polar method. */
double draw_normal(random_draws *d)
{
    const dtype lane = d->lane;
    d->has_spare = !d->has_spare;
    if (!d->has_spare)
        return d->spare;
    double x, y, radius;
    do {
        x = in_lane(lane, 2 * draw_uniform(d) - 1);
        y = in_lane(lane, 2 * draw_uniform(d) - 1);
        radius = in_lane(lane, in_lane(lane, x * x) + in_lane(lane, y * y));
    } while (radius > 1 || radius == 0);
    const double factor =
        in_lane(lane, sqrt(in_lane(lane, -2 * in_lane(lane, log_f64(radius)) / radius)));
    d->spare = in_lane(lane, x * factor);
    return in_lane(lane, y * factor);
}
