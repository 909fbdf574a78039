#include "ops/core/random.h"
#include "ops/verify/compare.h"

enum { SHARE_SAMPLES = 512, FIRST_LOOKS = 19 };
enum { MAX_BORDER = 3, NARROWEST_VECTOR = 4, WIDEST_VECTOR = 64 };
static const double CHANCE = 0.02; /* of a region holding all mismatches, were they scattered */

typedef struct region {
    bool (*holds)(const struct region *r, size_t index);
    const tensor_comparison *c;
    const op_run *run;
    size_t stride, size, from, to; /* along one axis: see in_span */
    size_t operand;
    bool is_flat; /* the operand has the output's shape */
    int sign;
    double share; /* of all elements; sampled if 0 */
} region;

static bool holds_every_mismatch(const region *r)
{
    const tensor_comparison *c = r->c;
    for (size_t at = next_off(c, 0); at < c->elements; at = next_off(c, at + 1))
        if (!r->holds(r, at))
            return false;
    return true;
}

/* Most regions fail on a few mismatches from all over the tensor. */
static bool holds_some_mismatches(const region *r)
{
    const tensor_comparison *c = r->c;
    for (size_t i = 0; i < c->listed; i++)
        if (!r->holds(r, c->worst[i]))
            return false;
    for (size_t i = 1, at = 0; i < FIRST_LOOKS; i++) {
        const size_t start = c->elements / FIRST_LOOKS * i;
        at = start > at ? next_off(c, start) : at;
        if (at > 0 && at < c->elements && !r->holds(r, at))
            return false;
    }
    return true;
}

static double sampled_share(const region *r)
{
    size_t count = r->c->elements, samples = count < SHARE_SAMPLES ? count : SHARE_SAMPLES;
    size_t inside = 0;
    rng random = {0};
    for (size_t i = 0; i < samples; i++)
        inside += r->holds(r, samples == count ? i : rng_next(&random) % count);
    return (double)inside / (double)samples;
}

static cluster *add_cluster(tensor_comparison *c, const char *name)
{
    if (c->cluster_count == MAX_CLUSTERS)
        return NULL;
    c->clusters[c->cluster_count] = (cluster){.name = name, .axis = -1};
    return &c->clusters[c->cluster_count++];
}

/* The new cluster, for the caller to describe; NULL if the region is none. */
static cluster *try_region(tensor_comparison *c, const char *name, region r)
{
    r.c = c;
    if (!holds_some_mismatches(&r))
        return NULL;
    double share = r.share > 0 ? r.share : sampled_share(&r);
    /* The first mismatch may be what placed the region, so it is no evidence. */
    bool is_telling = pow(share, (double)(c->off_count - 1)) <= CHANCE;
    return is_telling && holds_every_mismatch(&r) ? add_cluster(c, name) : NULL;
}

static bool in_span(const region *r, size_t index)
{
    size_t coordinate = index / r->stride % r->size;
    return coordinate >= r->from && coordinate < r->to;
}

static region span(size_t stride, size_t size, size_t from, size_t to)
{
    return (region){in_span,      .stride = stride, .size = size,
                    .from = from, .to = to,         .share = (double)(to - from) / (double)size};
}

static bool find_tail(tensor_comparison *c, const char *name, size_t length, const char *whole)
{
    for (size_t width = NARROWEST_VECTOR; width <= WIDEST_VECTOR && width < length; width *= 2) {
        size_t tail = length % width;
        cluster *found = tail ? try_region(c, name, span(1, length, length - tail, length)) : NULL;
        if (found) {
            phrase_add(&found->detail,
                       "Every mismatch is in the last %zu element%s of %s, which vectors of %zu "
                       "leave over.",
                       tail, plural(tail), whole, width);
            return true;
        }
    }
    return false;
}

static void find_channels(tensor_comparison *c)
{
    const shape *s = &c->reference->shape;
    size_t strides[MAX_RANK];
    shape_strides(s, strides);
    for (int axis = 0; axis < s->rank; axis++) {
        size_t size = (size_t)s->dims[axis], at = c->first[0] / strides[axis] % size;
        cluster *found = try_region(c, "channel", span(strides[axis], size, at, at + 1));
        if (!found)
            continue;
        found->axis = axis;
        found->index = (int64_t)at;
        phrase_add(&found->detail, "Every mismatch is at index %zu of axis %d.", at, axis);
    }
}

/* `stride` and `size` are the width's, `to` is the height and `from` the border's thickness. */
static bool on_border(const region *r, size_t index)
{
    size_t x = index / r->stride % r->size, y = index / r->stride / r->size % r->to;
    return x < r->from || y < r->from || x + r->from >= r->size || y + r->from >= r->to;
}

static void find_border(tensor_comparison *c)
{
    const shape *s = &c->reference->shape;
    for (size_t thickness = 1; s->rank == 4 && thickness <= MAX_BORDER; thickness++) {
        for (int height = 1; height <= 2; height++) {
            region r = {on_border, .stride = shape_product(s, height + 2, s->rank),
                        .size = (size_t)s->dims[height + 1], .from = thickness,
                        .to = (size_t)s->dims[height]};
            cluster *found = try_region(c, "border", r);
            if (!found)
                continue;
            phrase_add(&found->detail,
                       "Every mismatch is within %zu of the border of axes %d and %d.", thickness,
                       height, height + 1);
            return;
        }
    }
}

static bool input_has_sign(const region *r, size_t index)
{
    size_t source = r->is_flat ? index : run_source(r->run, r->operand, index);
    return tensor_meaning(&r->run->node.in[r->operand], source) * r->sign > 0;
}

static void find_input_signs(tensor_comparison *c, const op_run *run)
{
    for (size_t i = 0; i < run->node.input_count; i++) {
        const tensor *in = &run->node.in[i];
        if (run_source(run, i, 0) == SIZE_MAX || in->quant.count > 1)
            continue;
        for (int sign = -1; sign <= 1; sign += 2) {
            region r = {input_has_sign, .run = run, .operand = i, .sign = sign,
                        .is_flat = tensor_count(in) == c->elements};
            cluster *found = try_region(c, sign < 0 ? "negative-input" : "positive-input", r);
            if (found)
                phrase_add(&found->detail, "Every mismatch is where %s is %s.",
                           quoted(in->name).text, sign < 0 ? "negative" : "positive");
        }
    }
}

static bool has_special_input(const region *r, size_t index)
{
    for (size_t i = 0; i < r->run->node.input_count; i++) {
        const tensor *in = &r->run->node.in[i];
        size_t source = dtype_in(in->dtype, ON_FLOATS) ? run_source(r->run, i, index) : SIZE_MAX;
        double value = source != SIZE_MAX ? tensor_real(in, source) : 1;
        if (value == 0 || !isfinite(value))
            return true;
    }
    return false;
}

bool is_off_only_at_special_inputs(const tensor_comparison *c, const op_run *run)
{
    return holds_every_mismatch(&(region){has_special_input, c, run});
}

static bool is_saturated(const region *r, size_t index)
{
    const tensor *t = r->c->reference;
    double value = tensor_real(t, index);
    return value == (double)dtype_min(t->dtype) || value == (double)dtype_max(t->dtype);
}

static void describe(cluster *found, const char *detail)
{
    if (found)
        phrase_add(&found->detail, "%s", detail);
}

static void find_direction(tensor_comparison *c)
{
    bool is_telling = pow(0.5, (double)(c->off_count - 1)) <= CHANCE;
    if (c->max_error == 0)
        describe(add_cluster(c, "sign-of-zero"), "Only the signs of zeros differ.");
    else if (is_telling && c->too_low == c->off_count)
        describe(add_cluster(c, "too-low"), "Every mismatch is below the reference.");
    else if (is_telling && c->too_high == c->off_count)
        describe(add_cluster(c, "too-high"), "Every mismatch is above the reference.");
    else if (is_telling && c->toward_zero == c->off_count)
        describe(add_cluster(c, "toward-zero"),
                 "Every mismatch is nearer to zero than the reference.");
}

void find_clusters(tensor_comparison *c, const op_run *run)
{
    const shape *s = &c->reference->shape;
    if (!find_tail(c, "tail", c->elements, "the tensor")) {
        find_channels(c);
        if (s->rank > 1)
            find_tail(c, "row-tail", (size_t)s->dims[s->rank - 1], "a row");
        if (c->cluster_count == 0)
            find_border(c);
    }
    if (run) {
        find_input_signs(c, run);
        describe(try_region(c, "special-input", (region){has_special_input, .run = run}),
                 "Every mismatch has an input that is NaN, infinite or zero.");
    }
    if (dtype_in(c->reference->dtype, ON_INTEGERS))
        describe(try_region(c, "saturated", (region){is_saturated}),
                 "Every mismatch is where the reference is at an end of its datatype's range.");
    find_direction(c);
}
