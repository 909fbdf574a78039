/* The layout operators that several dialects have: their shapes, plans and random cases. Each works
 * on the node's first input and output. */
#pragma once

#include "ops/families/axes.h"
#include "ops/families/strided.h"

/* One size of `sizes` may be -1, for whatever is left. With `zero_copies`, 0 is the input's. */
bool infer_reshape(op_ctx *ctx, op_node *node, const int_argument *sizes, bool zero_copies);

/* Draws a shape with as many elements as the first input, and gives its rank. */
size_t draft_reshape(op_draft *draft, int64_t sizes[MAX_RANK]);

/* These follow the argument `perm`. Without it they reverse the axes. */
bool infer_transpose(op_ctx *ctx, op_node *node);
bool prepare_transpose(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_transpose(op_draft *draft);

/* These join all inputs along the attribute `axis`. */
bool infer_concat(op_ctx *ctx, op_node *node);
bool prepare_concat(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_concat(op_draft *draft);

/* Elements to add at the ends of each axis. A negative number removes some first. */
typedef struct {
    int64_t before[MAX_RANK], after[MAX_RANK];
} padding_widths;

/* How many of the `size` elements on an axis stay. */
int64_t padding_keeps(const padding_widths *widths, int axis, int64_t size);

/* For an input of known rank. `source` is where the widths come from. */
bool infer_padded(op_ctx *ctx, op_node *node, const padding_widths *widths,
                  const int_argument *source);

/* `filler` gives the `input` or `constant` whose one element fills the border. */
bool pad_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const padding_widths *widths,
              strided_move filler);

/* How many of start, start + step... come before `end`, for ends from -1 to INT64_MAX. */
int64_t slice_length(int64_t start, int64_t end, int64_t step);

/* Draws a slice of an axis of `size`. Most are not empty, and some reach beyond the axis. */
void draft_slice(op_draft *draft, int64_t size, bool may_step, int64_t *start, int64_t *end,
                 int64_t *step);
