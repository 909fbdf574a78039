/* The transform, which a file includes once for each datatype. That file defines `part`, the type
 * of a stored number; `wide_part`, which holds a sum of two products; and FRACTION_BITS, which is 0
 * for a float. */
#pragma once

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/fft/fft.h"

/* A part of a transform with fewer points ends soon enough not to look at the deadline. */
enum { LOOKS_FROM = 1 << 14 };

typedef struct {
    part re, im;
} point;

#if FRACTION_BITS > 0

static inline part rounded(wide_part products)
{
    return (part)((products + ((wide_part)1 << (FRACTION_BITS - 1))) >> FRACTION_BITS);
}

/* Makes room for a sum of `terms` integers. */
static inline point shrunk(point a, int terms)
{
    const wide_part share = (((wide_part)1 << FRACTION_BITS) - 1) / terms;
    return (point){rounded(a.re * share), rounded(a.im * share)};
}

/* The sum of two INT16s is halved before it can wrap, and that of two INT32s after. */
static inline part halved(wide_part sum)
{
    return (part)((int32_t)sum >> 1);
}

#else

static inline part rounded(wide_part products)
{
    return products;
}

static inline point shrunk(point a, int terms)
{
    return a;
}

static inline part halved(wide_part sum)
{
    return sum / 2;
}

#endif

static inline part sum_of(part a, part b)
{
    return (part)((wide_part)a + b);
}

static inline part difference_of(part a, part b)
{
    return (part)((wide_part)a - b);
}

static inline point add(point a, point b)
{
    return (point){sum_of(a.re, b.re), sum_of(a.im, b.im)};
}

static inline point subtract(point a, point b)
{
    return (point){difference_of(a.re, b.re), difference_of(a.im, b.im)};
}

static inline point conjugate(point a)
{
    return (point){a.re, (part)(-(wide_part)a.im)};
}

/* a + ib and a - ib. */
static inline point add_turned(point a, point b)
{
    return (point){difference_of(a.re, b.im), sum_of(a.im, b.re)};
}

static inline point subtract_turned(point a, point b)
{
    return (point){sum_of(a.re, b.im), difference_of(a.im, b.re)};
}

static inline point multiply(point a, point twiddle)
{
    return (point){rounded((wide_part)a.re * twiddle.re - (wide_part)a.im * twiddle.im),
                   rounded((wide_part)a.re * twiddle.im + (wide_part)a.im * twiddle.re)};
}

static inline point scaled(point a, part fraction)
{
    return (point){rounded((wide_part)a.re * fraction), rounded((wide_part)a.im * fraction)};
}

/* Each of these joins the transforms of `count` points that lie one after another at `p`. Point i
 * of the k-th turns by twiddle i * k * `turn`. */

static void join_two(const point *twiddles, point *p, size_t count, size_t turn)
{
    for (size_t i = 0; i < count; i++, p++) {
        const point x0 = shrunk(p[0], 2), x1 = multiply(shrunk(p[count], 2), twiddles[i * turn]);
        p[0] = add(x0, x1);
        p[count] = subtract(x0, x1);
    }
}

static void join_three(const point *twiddles, point *p, size_t count, size_t turn)
{
    const part sine = twiddles[count * turn].im;
    for (size_t i = 0; i < count; i++, p++) {
        const point x0 = shrunk(p[0], 3), x1 = multiply(shrunk(p[count], 3), twiddles[i * turn]);
        const point x2 = multiply(shrunk(p[2 * count], 3), twiddles[2 * i * turn]);
        const point sum = add(x1, x2), across = scaled(subtract(x1, x2), sine);
        const point along = subtract(x0, (point){halved(sum.re), halved(sum.im)});
        p[0] = add(x0, sum);
        p[count] = add_turned(along, across);
        p[2 * count] = subtract_turned(along, across);
    }
}

static void join_four(const point *twiddles, point *p, size_t count, size_t turn, bool is_inverse)
{
    const size_t ahead = is_inverse ? count : 3 * count, behind = 4 * count - ahead;
    for (size_t i = 0; i < count; i++, p++) {
        const point x0 = shrunk(p[0], 4), x1 = multiply(shrunk(p[count], 4), twiddles[i * turn]);
        const point x2 = multiply(shrunk(p[2 * count], 4), twiddles[2 * i * turn]);
        const point x3 = multiply(shrunk(p[3 * count], 4), twiddles[3 * i * turn]);
        const point even_sum = add(x0, x2), even_difference = subtract(x0, x2);
        const point odd_sum = add(x1, x3), odd_difference = subtract(x1, x3);
        p[0] = add(even_sum, odd_sum);
        p[2 * count] = subtract(even_sum, odd_sum);
        p[ahead] = add_turned(even_difference, odd_difference);
        p[behind] = subtract_turned(even_difference, odd_difference);
    }
}

static void join_five(const point *twiddles, point *p, size_t count, size_t turn)
{
    const point once = twiddles[count * turn], twice = twiddles[2 * count * turn];
    for (size_t i = 0; i < count; i++, p++) {
        point x[5] = {shrunk(p[0], 5)};
        for (size_t k = 1; k < 5; k++)
            x[k] = multiply(shrunk(p[k * count], 5), twiddles[k * i * turn]);
        const point outer_sum = add(x[1], x[4]), outer_difference = subtract(x[1], x[4]);
        const point inner_sum = add(x[2], x[3]), inner_difference = subtract(x[2], x[3]);
        p[0] = add(x[0], add(outer_sum, inner_sum));

        point along = add(add(x[0], scaled(outer_sum, once.re)), scaled(inner_sum, twice.re));
        point across = add(scaled(outer_difference, once.im), scaled(inner_difference, twice.im));
        p[count] = add_turned(along, across);
        p[4 * count] = subtract_turned(along, across);

        along = add(add(x[0], scaled(outer_sum, twice.re)), scaled(inner_sum, once.re));
        across = subtract(scaled(outer_difference, twice.im), scaled(inner_difference, once.im));
        p[2 * count] = add_turned(along, across);
        p[3 * count] = subtract_turned(along, across);
    }
}

/* The transform of `count` points that lie `stride` apart, by decimation in time. `turn` is the
 * whole transform's size divided by `count`. */
static void transform(const real_fft *fft, const point *in, size_t stride, size_t count,
                      size_t turn, point *out)
{
    const size_t radix = count % 4 == 0 ? 4 : count % 2 == 0 ? 2 : count % 3 == 0 ? 3 : 5;
    const size_t each = radix == 4 ? count / 4 : count / radix; /* a shift, most of the time */
    for (size_t k = 0; k < radix; k++) {
        if (each == 1)
            out[k] = in[k * stride];
        else
            transform(fft, in + k * stride, stride * radix, each, turn * radix, out + k * each);
        if (count >= LOOKS_FROM && fft->ctx && ctx_is_cancelled(fft->ctx))
            return;
    }
    if (radix == 4)
        join_four(fft->twiddles, out, each, turn, fft->is_inverse);
    else if (radix == 2)
        join_two(fft->twiddles, out, each, turn);
    else if (radix == 3)
        join_three(fft->twiddles, out, each, turn);
    else
        join_five(fft->twiddles, out, each, turn);
}

static void of_points(const real_fft *fft, const void *in, size_t stride, void *out)
{
    if (fft->half == 1)
        *(point *)out = *(const point *)in;
    else
        transform(fft, in, stride, fft->half, 1, out);
}

/* From point k and its mirror image: their sum, and their difference turned by its twiddle. */
static inline void mix_mirrored(const real_fft *fft, const point *points, size_t k, point *sum,
                                point *turned)
{
    const point *twiddles = fft->twiddles;
    const point own = shrunk(points[k], 2), mirrored = shrunk(conjugate(points[fft->half - k]), 2);
    *sum = add(own, mirrored);
    *turned = multiply(subtract(own, mirrored), twiddles[fft->half + k - 1]);
}

static void forward(const real_fft *fft, const void *samples, void *spectrum, void *scratch)
{
    const point *paired = scratch;
    point *bins = spectrum;
    of_points(fft, samples, 1, scratch);
    const point first = shrunk(paired[0], 2);
    bins[0] = (point){sum_of(first.re, first.im), 0};
    bins[fft->half] = (point){difference_of(first.re, first.im), 0};
    for (size_t k = 1; k <= fft->half / 2; k++) {
        point sum, turned;
        mix_mirrored(fft, paired, k, &sum, &turned);
        bins[k] =
            (point){halved((wide_part)sum.re + turned.re), halved((wide_part)sum.im + turned.im)};
        bins[fft->half - k] =
            (point){halved((wide_part)sum.re - turned.re), halved((wide_part)turned.im - sum.im)};
    }
}

static void inverse(const real_fft *fft, const void *spectrum, void *samples, void *scratch)
{
    const point *bins = spectrum;
    point *paired = scratch;
    const part first = bins[0].re, last = bins[fft->half].re;
    paired[0] = shrunk((point){sum_of(first, last), difference_of(first, last)}, 2);
    for (size_t k = 1; k <= fft->half / 2; k++) {
        point sum, turned;
        mix_mirrored(fft, bins, k, &sum, &turned);
        paired[k] = add(sum, turned);
        paired[fft->half - k] = conjugate(subtract(sum, turned));
    }
    of_points(fft, paired, 1, samples);
}
