/* For the `infer` and `propose` of operators whose inputs' shapes follow from a few named sizes. */
#pragma once

#include "ops/families/axes.h"
#include "ops/families/convolution.h"

#define SHAPE_OF(...) ((shape){(int)COUNT_OF(((const int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

/* Each gives SIZE_UNKNOWN if an operand is that. A result that is too large becomes INT64_MAX. */
int64_t size_sum(int64_t a, int64_t b);
int64_t size_product(int64_t a, int64_t b);

/* The checks pass a tensor that is left out, and whatever is not known yet. */

/* `axes` spells out what is wanted, as in "[batch, hidden]". */
bool require_shaped(op_ctx *ctx, const tensor *t, shape wanted, const char *axes);

bool require_one_number(op_ctx *ctx, const tensor *t);

/* Divides the size of `axis` into `parts` equal ones. `divisor` names what asks for that. */
bool split_size(op_ctx *ctx, const tensor *t, int axis, int64_t parts, const char *divisor,
                int64_t *size);

/* The one integer that `t` holds, or SIZE_UNKNOWN. Refuses one below `least`. */
bool read_size(op_ctx *ctx, const tensor *t, int64_t least, int64_t *size);

/* For `execute`, since it reads the values. */
bool require_integers_within(op_ctx *ctx, const tensor *t, int64_t low, int64_t high);

/* Gives input `port`, unless it is left out, this shape and values from `low` to `high`. */
void draft_input(op_draft *draft, size_t port, shape s, double low, double high);

/* A size from 1 to `most`, if the draft allows that much. */
int64_t draft_small_size(op_draft *draft, int64_t most);

/* Asks for the first outputs, from `least` of them to all. */
void draft_output_count(op_draft *draft, size_t least);
