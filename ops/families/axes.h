/* Axes, sizes and other short lists of integers. One version of an operator takes such a list as
 * an attribute and the next as an input, so both are read alike. */
#pragma once

#include "ops/core/draft.h"

typedef struct {
    const char *name;
    const tensor *input; /* NULL for an attribute */
    const int64_t *attribute;
    bool is_scalar_attribute;
    bool is_given; /* or it has a default */
    bool is_known; /* its values can be read; true of one that is not given */
    int64_t count; /* may be SIZE_UNKNOWN */
} int_argument;

/* Bit i stands for axis i. */
typedef unsigned axis_set;

static inline bool axis_in(int axis, axis_set set)
{
    return (set >> axis & 1u) != 0;
}

/* The input of that name, or else the attribute. */
int_argument argument_named(const op_node *node, const char *name);

static inline int64_t argument_at(const int_argument *a, int64_t index)
{
    return a->input ? tensor_integer(a->input, (size_t)index) : a->attribute[index];
}

#define fail_argument(ctx, a, ...)                                                                 \
    ((a)->input ? fail_key(ctx, ERR_SHAPE, (a)->input->path, "data", __VA_ARGS__)                  \
                : fail_attribute(ctx, (a)->name, __VA_ARGS__))

/* Each of these checks passes what is not known yet. */
bool require_rank_between(op_ctx *ctx, const tensor *t, int min_rank, int max_rank);
bool require_list(op_ctx *ctx, const int_argument *a);
bool require_count(op_ctx *ctx, const int_argument *a, int64_t count, const char *reason);

/* Item `index` as an axis of a tensor of `rank`. A negative one counts from the end. */
bool resolve_axis(op_ctx *ctx, const int_argument *a, int64_t index, int rank, int *axis);

/* The same for the node's argument `axis` and its first input, whose rank is known. */
bool resolve_node_axis(op_ctx *ctx, const op_node *node, int *axis);

/* The first takes an axis that comes twice; the second refuses it. */
bool resolve_repeatable_axes(op_ctx *ctx, const int_argument *a, int rank, axis_set *axes);
bool resolve_distinct_axes(op_ctx *ctx, const int_argument *a, int rank, axis_set *axes);

/* A shape of unknown sizes. `rank` may be unknown, and is refused above MAX_RANK. */
bool shape_of_rank(op_ctx *ctx, const tensor *t, int64_t rank, shape *s);

/* The list as a shape, with SIZE_UNKNOWN for what is not known. Refuses a size below `least`. */
bool argument_as_shape(op_ctx *ctx, const tensor *out, const int_argument *a, int64_t least,
                       shape *s);

/* `s` without `axes`, or with them at size 1. */
shape shape_reduced(const shape *s, axis_set axes, bool keep);

/* For op_def.propose. An optional input that the draft has left out stays so. */
void draft_argument(op_draft *draft, const char *name, const int64_t *values, size_t count);
void draft_without(op_draft *draft, const char *name);

/* `axis`, at times counted from the end where the opset allows that. */
int64_t draft_spelling(op_draft *draft, int64_t axis, int rank);
int64_t draft_axis(op_draft *draft, int rank);
void draft_permutation(op_draft *draft, int rank, int64_t order[MAX_RANK]);

/* Draws one or more different axes (none at rank 0) in any order and spelling; gives the count. */
size_t draft_axes(op_draft *draft, int rank, int64_t axes[MAX_RANK]);
