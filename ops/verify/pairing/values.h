/* Tensors of two models, seen as the real numbers that they stand for, in any order of axes. */
#pragma once

#include "ops/core/context.h"
#include "ops/verify/similarity.h"

/* Whether its elements are numbers at all. */
bool is_numeric(const tensor *t);

/* Whether it holds the codes of real numbers. */
bool holds_codes(const tensor *t);

/* Whether it holds floats or codes, and not counts, indexes or truth values. */
static inline bool holds_reals(const tensor *t)
{
    return dtype_is_float(t->dtype) || holds_codes(t);
}

/* A code is dequantized. */
double real_at(const tensor *t, size_t index);

/* Stores the nearest value that the tensor can hold. */
void set_real(const tensor *t, size_t index, double value);

typedef struct {
    double low, high;
} real_range;

/* What its codes can stand for, if it has one scale; otherwise all numbers. */
real_range range_of(const tensor *t);

/* From the lowest to the highest of its values. */
real_range span_of_values(const tensor *t);

/* Where each element of a tensor lies in another of as many elements. The index is cut into
 * coordinates by `sizes`, and those step through the other. All zeros is the same order. */
typedef struct {
    shape sizes;
    size_t steps[MAX_RANK];
} element_map;

static inline bool map_reorders(const element_map *map)
{
    return map->sizes.rank > 0;
}

size_t mapped_index(const element_map *map, size_t index);

/* The axes of at most this many sizes above 1 are tried in every order. */
enum { MOST_REORDERED_AXES = 5, MOST_MAPS = 2 * 120 };

/* The ways in which a tensor of shape `own` may hold one of shape `other`: in the same order, and
 * with the axes of either in another order. With `keeps_axes`, no axes are merged or split. Gives
 * their number. */
size_t list_maps(const shape *own, const shape *other, bool keeps_axes,
                 element_map maps[MOST_MAPS]);

/* Gives `own`, which has its datatype, shape and quantization, new data with the values of `other`.
 */
bool take_values(op_ctx *ctx, tensor *own, const element_map *map, const tensor *other);

/* The reverse, through the same map. */
bool give_values(op_ctx *ctx, const tensor *own, const element_map *map, tensor *other);

/* How a tensor differs from its reference. */
typedef struct {
    similarity whole;
    size_t count;
    /* These two are sums of squares, for the reference cut to the range of the tensor's codes. */
    double error, spread; /* the second about its mean */
    size_t clipped;       /* elements of the reference that lie beyond that range */
    size_t broken;        /* elements at which just one of the two is finite */
} value_gap;

value_gap measure_values(const tensor *own, const element_map *map, const tensor *reference);

/* An attention mask adds numbers such as -1e9, next to which every error would vanish. So a pair of
 * huge and nearly equal numbers is left out of all sums. */
bool are_masked(double a, double b);
