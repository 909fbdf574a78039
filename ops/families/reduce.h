/* Operators that combine all elements along some axes of their first input. */
#pragma once

#include "ops/families/axes.h"
#include "ops/families/strided.h"
#include "ops/families/tally.h"

/* A tensor seen as [outer, length, inner], where `length` runs over the chosen axes. */
typedef struct {
    size_t outer, length, inner;
    bool is_moved; /* the view is of a copy, made by `move`, that has the chosen axes last */
    strided_move move;
} axis_view;

/* With `wants_rows`, inner is 1. */
axis_view view_along(const shape *s, axis_set axes, bool wants_rows);

/* The tensor's elements as the view has them, in `lane`. NULL on failure. */
const void *view_elements(op_ctx *ctx, const axis_view *view, const tensor *t, dtype lane);

/* Element `position` of a quantized result, from the sum of its codes. */
typedef int32_t sum_formula(const void *args, int32_t sum, size_t position, op_trace *trace);

typedef struct {
    axis_set axes;
    tally_kind kind;
    bool averages;
    sum_formula *formula; /* in place of `averages`, for sums of 8-bit and 16-bit codes */
    /* Optional: gives the formula's results faster, in place. */
    void (*formula_row)(const void *args, int32_t *sums, size_t count);
    const void *args; /* must outlive the plan */
} reduce_spec;

bool reduce_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const reduce_spec *spec);

/* The product of the sizes on `axes`. */
size_t reduced_count(const shape *s, axis_set axes);

typedef struct {
    int axis; /* its size is not 0 */
    bool seeks_minimum, takes_last;
    bool nan_gives_way; /* otherwise nothing beats a NaN that comes first */
} arg_spec;

/* The position of the extreme element. A NaN beats nothing. */
bool arg_plan(op_ctx *ctx, const op_node *node, op_plan *plan, arg_spec spec);

/* The output's shape, for an input of known rank. Refuses an empty axis. */
bool infer_arg(op_ctx *ctx, op_node *node, bool keeps_axis);
