/* Operators that work out each output element by itself, in FP64, and round it once. That is the
 * plainest way to state an operator, for those whose speed seldom decides a model's. */
#pragma once

#include <math.h>

#include "ops/core/cancel.h"
#include "ops/families/sum_error.h"

/* A result, and the sum of its terms' magnitudes, from which its tolerance comes. */
typedef struct {
    double value, magnitude;
} real_sum;

static inline real_sum one_term(double term)
{
    return (real_sum){term, fabs(term)};
}

static inline void add_term(real_sum *sum, double term)
{
    sum->value += term;
    sum->magnitude += fabs(term);
}

static inline void add_scaled(real_sum *sum, double factor, real_sum terms)
{
    sum->value += factor * terms.value;
    sum->magnitude += fabs(factor) * terms.magnitude;
}

/* What a framework that computes in the float_lane() of `type` has after one step. */
static inline double in_lane(dtype type, double value)
{
    return type == DT_F64 ? value : (double)(float)value;
}

typedef struct {
    const op_node *node;
    const void *args;
    const void *surveyed;
    pacer *pace;          /* for a formula with a loop that may be long */
    size_t output, index; /* which output, and which of its elements */
    int64_t at[MAX_RANK]; /* the element's coordinates */
} point;

typedef struct {
    real_sum (*formula)(const point *p);
    /* Optional. It runs first each time, to refuse values or to find what many elements need. */
    bool (*survey)(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed);
    double terms;     /* in one element, roughly */
    const void *args; /* these two come from ARGS(), and the plan keeps a copy */
    size_t args_size;
} point_spec;

/* An integer output takes the result toward zero, and saturates. */
bool points_plan(op_ctx *ctx, op_plan *plan, const point_spec *spec);

/* For `infer`, once the first output has its shape and datatype: sets the work and the tolerance.
 */
void points_estimate(op_node *node, double terms);

/* Moves `at` to the next position within `sizes`, in row-major order. False after the last. */
bool next_position(int64_t *at, const int64_t *sizes, int rank);
