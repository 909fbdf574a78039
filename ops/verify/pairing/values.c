#include "ops/verify/pairing/values.h"

#include <math.h>

bool is_numeric(const tensor *t)
{
    return dtype_in(t->dtype, ON_ALL | ON_NARROW);
}

bool holds_codes(const tensor *t)
{
    return tensor_is_quantized(t) && dtype_is_integer(t->dtype);
}

static size_t scale_index(const tensor *t, size_t index)
{
    return t->quant.count == 1 ? 0 : quantization_source(&t->quant, &t->shape, index);
}

double real_at(const tensor *t, size_t index)
{
    if (t->dtype == DT_F32)
        return ((const float *)t->data)[index];
    if (!holds_codes(t))
        return tensor_real(t, index);
    const size_t k = scale_index(t, index);
    return t->quant.scales[k] * (tensor_real(t, index) - (double)t->quant.zero_points[k]);
}

void set_real(const tensor *t, size_t index, double value)
{
    if (dtype_is_float(t->dtype)) {
        element_set_real(t->dtype, t->data, index, value);
        return;
    }
    if (holds_codes(t)) {
        const size_t k = scale_index(t, index);
        value = value / t->quant.scales[k] + (double)t->quant.zero_points[k];
    }
    /* The bounds are those that a double and an int64_t both hold. A NaN becomes the lower. */
    const double low = fmax((double)dtype_min(t->dtype), -0x1p62);
    const double high = fmin((double)dtype_max(t->dtype), 0x1p62);
    element_set_bits(t->dtype, t->data, index,
                     (uint64_t)(int64_t)fmin(fmax(rint(value), low), high));
}

real_range range_of(const tensor *t)
{
    if (!holds_codes(t) || t->quant.count > 1)
        return (real_range){-INFINITY, INFINITY};
    const double scale = t->quant.scales[0], zero = (double)t->quant.zero_points[0];
    return (real_range){scale * ((double)dtype_min(t->dtype) - zero),
                        scale * ((double)dtype_max(t->dtype) - zero)};
}

real_range span_of_values(const tensor *t)
{
    real_range span = {INFINITY, -INFINITY};
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        const double value = real_at(t, i);
        span.low = value < span.low ? value : span.low;
        span.high = value > span.high ? value : span.high;
    }
    return span;
}

size_t mapped_index(const element_map *map, size_t index)
{
    if (!map_reorders(map))
        return index;
    size_t mapped = 0;
    for (int axis = map->sizes.rank; axis-- > 0;) {
        const size_t size = (size_t)map->sizes.dims[axis];
        mapped += index % size * map->steps[axis];
        index /= size;
    }
    return mapped;
}

/* Gives mapped_index of 0, 1, 2... without dividing. Start from (map_walk){map}. */
typedef struct {
    const element_map *map;
    size_t mapped;
    int64_t at[MAX_RANK];
} map_walk;

static size_t next_mapped(map_walk *walk)
{
    const element_map *map = walk->map;
    const size_t current = walk->mapped;
    walk->mapped += !map_reorders(map);
    for (int axis = map->sizes.rank; axis-- > 0;) {
        walk->mapped += map->steps[axis];
        if (++walk->at[axis] < map->sizes.dims[axis])
            break;
        walk->mapped -= (size_t)walk->at[axis] * map->steps[axis];
        walk->at[axis] = 0;
    }
    return current;
}

static shape without_ones(const shape *s)
{
    shape rest = {0};
    for (int axis = 0; axis < s->rank; axis++)
        if (s->dims[axis] != 1)
            rest.dims[rest.rank++] = s->dims[axis];
    return rest;
}

static void exchange(int *a, int *b)
{
    const int first = *a;
    *a = *b;
    *b = first;
}

/* The next in dictionary order; false after the last. */
static bool next_order(int *order, int rank)
{
    int pivot = rank - 2;
    while (pivot >= 0 && order[pivot] > order[pivot + 1])
        pivot--;
    if (pivot < 0)
        return false;
    int larger = rank - 1;
    while (order[larger] < order[pivot])
        larger--;
    exchange(&order[pivot], &order[larger]);
    for (int low = pivot + 1, high = rank - 1; low < high; low++, high--)
        exchange(&order[low], &order[high]);
    return true;
}

/* For a tensor that is NumPy's transpose(other, order), in any shape. */
static element_map map_to_transposed_other(const shape *other, const int *order)
{
    size_t strides[MAX_RANK];
    shape_strides(other, strides);
    element_map map = {{other->rank}};
    for (int axis = 0; axis < other->rank; axis++) {
        map.sizes.dims[axis] = other->dims[order[axis]];
        map.steps[axis] = strides[order[axis]];
    }
    return map;
}

/* For another tensor that is transpose(own, order), in any shape. */
static element_map map_from_transposed_own(const shape *own, const int *order)
{
    element_map map = {*own};
    size_t step = 1;
    for (int axis = own->rank; axis-- > 0;) {
        map.steps[order[axis]] = step;
        step *= (size_t)own->dims[order[axis]];
    }
    return map;
}

size_t list_maps(const shape *own, const shape *other, bool keeps_axes, element_map maps[MOST_MAPS])
{
    const shape mine = without_ones(own), theirs = without_ones(other);
    size_t count = 0;
    bool has_same_axes = shape_equal(&mine, &theirs);
    if (has_same_axes || !keeps_axes)
        maps[count++] = (element_map){0};
    if (shape_count(own) == 0)
        return count;
    int order[MOST_REORDERED_AXES] = {0, 1, 2, 3, 4};
    while (theirs.rank <= MOST_REORDERED_AXES && next_order(order, theirs.rank)) {
        maps[count] = map_to_transposed_other(&theirs, order);
        const bool fits = shape_equal(&maps[count].sizes, &mine);
        has_same_axes |= fits;
        count += fits || !keeps_axes;
    }
    int own_order[MOST_REORDERED_AXES] = {0, 1, 2, 3, 4};
    while (!keeps_axes && !has_same_axes && mine.rank <= MOST_REORDERED_AXES &&
           next_order(own_order, mine.rank))
        maps[count++] = map_from_transposed_own(&mine, own_order);
    return count;
}

static bool is_same_form(const tensor *a, const element_map *map, const tensor *b)
{
    return a->dtype == b->dtype && !holds_codes(a) && !holds_codes(b) && !map_reorders(map);
}

bool take_values(op_ctx *ctx, tensor *own, const element_map *map, const tensor *other)
{
    if (is_same_form(own, map, other)) {
        own->data = other->data;
        return true;
    }
    if (!tensor_allocate(ctx, own))
        return false;
    map_walk walk = {map};
    for (size_t i = 0, count = tensor_count(own); i < count; i++)
        set_real(own, i, real_at(other, next_mapped(&walk)));
    return true;
}

bool give_values(op_ctx *ctx, const tensor *own, const element_map *map, tensor *other)
{
    if (is_same_form(own, map, other)) {
        other->data = own->data;
        return true;
    }
    if (!tensor_allocate(ctx, other))
        return false;
    map_walk walk = {map};
    for (size_t i = 0, count = tensor_count(own); i < count; i++)
        set_real(other, next_mapped(&walk), real_at(own, i));
    return true;
}

bool are_masked(double a, double b)
{
    const double lowest_mask = -9000, nearly = 1e-3;
    return a < lowest_mask && fabs(a - b) <= -a * nearly;
}

value_gap measure_values(const tensor *own, const element_map *map, const tensor *reference)
{
    const real_range range = range_of(own);
    value_gap gap = {.count = tensor_count(own)};
    map_walk walk = {map};
    double sum = 0, squares = 0;
    for (size_t i = 0; i < gap.count; i++) {
        const double given = real_at(own, i), wanted = real_at(reference, next_mapped(&walk));
        const double cut = wanted < range.low    ? range.low
                           : wanted > range.high ? range.high
                                                 : wanted;
        if (!isfinite(given) || !isfinite(cut)) {
            gap.broken += isfinite(given) || isfinite(cut);
        } else if (!are_masked(wanted, given)) {
            similarity_add(&gap.whole, wanted, given);
            gap.error += (given - cut) * (given - cut);
            gap.clipped += cut != wanted;
            sum += cut;
            squares += cut * cut;
        }
    }
    gap.spread = gap.count > 0 ? fmax(0, squares - sum * sum / (double)gap.count) : 0;
    return gap;
}
