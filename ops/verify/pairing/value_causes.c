/* What the values of a pair that departs show by themselves: a clipped range, a wrong scale,
 * another order. */
#include <math.h>

#include "ops/verify/pairing/verdict.h"

typedef struct {
    const model_pairing *p;
    size_t t;
    tensor own, reference;
    const tensor_pair *pair;
    explanation *why;
} pair_view;

/* NULL if the list is full. */
static phrase *add_cause(explanation *why, const char *name)
{
    if (why->count == MOST_PAIR_CAUSES)
        return NULL;
    why->causes[why->count] = (finding){name};
    return &why->causes[why->count++].detail;
}

/* Whether an account that leaves this error explains the pair. */
static bool explains(const pair_view *v, double error)
{
    value_gap rest = v->pair->gap;
    rest.error = error;
    return gap_is_noise(v->p, v->t, &rest, 1) && error < 0.25 * v->pair->gap.whole.error &&
           error < 0.25 * rest.spread && rest.count > 2;
}

static double cut_to(double value, real_range range)
{
    return fmin(fmax(value, range.low), range.high);
}

static void explain_by_clipping(const pair_view *v)
{
    const real_range own = span_of_values(&v->own), theirs = span_of_values(&v->reference);
    double if_b_clips = 0, if_a_clips = 0;
    size_t clipped = 0;
    for (size_t i = 0; i < v->pair->gap.count; i++) {
        const double given = real_at(&v->own, i);
        const double wanted = real_at(&v->reference, mapped_index(&v->pair->map, i));
        if_b_clips += pow(cut_to(wanted, own) - given, 2);
        if_a_clips += pow(cut_to(given, theirs) - wanted, 2);
        clipped += cut_to(wanted, own) != wanted;
    }
    const bool b_clips =
        v->pair->kind == PAIR_CLIPPED || (own.low < own.high && explains(v, if_b_clips));
    const bool a_clips = theirs.low < theirs.high && explains(v, if_a_clips);
    phrase *detail =
        b_clips || a_clips ? add_cause(v->why, b_clips ? "clipped-range" : "missing-clip") : NULL;
    if (detail && b_clips)
        phrase_add(detail,
                   "B holds A's values clipped to the range from %.4g to %.4g. A's reach from %.4g "
                   "to %.4g, and %zu of %zu are cut off.",
                   own.low, own.high, theirs.low, theirs.high, clipped, v->pair->gap.count);
    else if (detail)
        phrase_add(detail,
                   "A holds B's values clipped to the range from %.4g to %.4g. B's reach from %.4g "
                   "to %.4g.",
                   theirs.low, theirs.high, own.low, own.high);
}

/* Sums for a least-squares line through B's values over A's. */
typedef struct {
    double count, own, theirs;
    similarity squares;
} line_sums;

typedef struct {
    double gain, offset, error;
    double error_of_offset; /* that the best offset alone leaves */
} line;

static line fit_line(const line_sums *s)
{
    const double together = s->squares.product - s->own * s->theirs / s->count;
    const double their_spread = s->squares.reference - s->theirs * s->theirs / s->count;
    const double own_spread = s->squares.given - s->own * s->own / s->count;
    const double gain = their_spread > 0 ? together / their_spread : 1;
    return (line){gain, (s->own - gain * s->theirs) / s->count,
                  fmax(0, own_spread - gain * together),
                  fmax(0, own_spread - 2 * together + their_spread)};
}

/* Of the elements at one position of an axis, or with `axis` below 0 of all. */
static line fit_channel(const pair_view *v, int axis, size_t channel)
{
    const shape *s = &v->own.shape;
    const size_t run = shape_product(s, axis + 1, s->rank),
                 channels = axis < 0 ? 1 : (size_t)s->dims[axis];
    line_sums sums = {0};
    for (size_t start = channel * run; start < v->pair->gap.count; start += channels * run) {
        for (size_t i = start; i < start + run; i++) {
            const double given = real_at(&v->own, i),
                         wanted = real_at(&v->reference, mapped_index(&v->pair->map, i));
            similarity_add(&sums.squares, wanted, given);
            sums.own += given;
            sums.theirs += wanted;
            sums.count++;
        }
    }
    return fit_line(&sums);
}

static bool explain_by_one_line(const pair_view *v)
{
    const line fit = fit_channel(v, -1, 0);
    const double typical = sqrt(v->pair->gap.whole.given / (double)v->pair->gap.count);
    phrase *detail = fit.error < 0.01 * v->pair->gap.whole.error && explains(v, fit.error)
                         ? add_cause(v->why, "scale-or-offset")
                         : NULL;
    if (detail)
        phrase_add(detail, "B's values are A's times %.4g, plus %.3g.", fit.gain,
                   fabs(fit.offset) < 1e-4 * typical ? 0 : fit.offset);
    return detail != NULL;
}

/* Where a converter has folded a normalization into the weights, no single change to either model
 * brings the two together, but each channel is still a line. */
static bool explain_by_channels(const pair_view *v, int axis)
{
    enum { FEWEST_POINTS = 8 };
    const size_t channels = (size_t)v->own.shape.dims[axis];
    if (channels < 2 || v->pair->gap.count / channels < FEWEST_POINTS)
        return false;
    double error = 0, error_of_offsets = 0;
    for (size_t channel = 0; channel < channels; channel++) {
        const line fit = fit_channel(v, axis, channel);
        error += fit.error;
        error_of_offsets += fit.error_of_offset;
    }
    const bool is_offset = explains(v, error_of_offsets);
    phrase *detail = explains(v, error)
                         ? add_cause(v->why, is_offset ? "channel-offset" : "channel-scale")
                         : NULL;
    if (detail)
        phrase_add(detail, "Each channel along axis %d holds A's values %s.", axis,
                   is_offset ? "plus a number of its own, as when a bias is lost or misplaced"
                             : "times a factor of its own, as when filters are lost, or a "
                               "normalization or the weights' scales are wrong");
    return detail != NULL;
}

static void explain_by_lines(const pair_view *v)
{
    bool is_explained = explain_by_one_line(v) || v->why->count > 0;
    for (int axis = 0; !is_explained && axis < v->own.shape.rank; axis++)
        is_explained = explain_by_channels(v, axis);
}

static void explain_by_order(const pair_view *v)
{
    const tensor_pair closest = closest_pair(&v->own, v->pair->reference, &v->reference);
    phrase *detail =
        explains(v, closest.gap.whole.error) ? add_cause(v->why, "layout-transposed") : NULL;
    if (detail)
        phrase_add(detail, "B holds A's values with its axes in another order.");
}

void explain_by_values(const model_pairing *p, size_t t, explanation *why)
{
    const tensor_pair *pair = &p->pairs[t];
    const pair_view v = {
        p,    t,  side_view(&p->b, p->guided, t), side_view(&p->a, p->a.values, pair->reference),
        pair, why};
    if (pair->gap.count == 0 || pair->gap.broken > 0)
        return;
    explain_by_clipping(&v);
    if (pair->kind == PAIR_CLIPPED)
        return;
    explain_by_lines(&v);
    explain_by_order(&v);
}
