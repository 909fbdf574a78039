/* What the operators on sequences and optionals have in common. */
#pragma once

#include "ops/core/container.h"
#include "ops/core/draft.h"
#include "ops/dialects/onnx/shared/onnx.h"

/* For op_def.infer. Gives the output a container's datatype, and a size that is not known yet. It
 * refuses items that the node's opset does not allow. */
bool infer_container(op_ctx *ctx, op_node *node, dtype type, held_type held);

/* Gives the output the type of what container `c` holds, and the shape too if `item` is known. */
void infer_held(op_node *node, const tensor *c, const tensor *item);

/* Reads a scalar as a place in a sequence of `count` items, counted from the end if it is negative.
 * With `may_be_end`, it may also be the place after the last item. */
bool sequence_index(op_ctx *ctx, const tensor *position, size_t count, bool may_be_end,
                    size_t *index);

/* Makes the output a copy of `value`, for an operator that sizes its outputs. */
bool copy_to_output(op_ctx *ctx, const op_node *node, const tensor *value);

/* For op_def.propose. Fills `t`, a sequence or an optional, with at least `least` random items. */
void draft_container(op_draft *draft, tensor *t, dtype held, size_t least);

/* The first input is an optional with at least `least` items or, where ONNX allows, at times a
 * plain value. */
void draft_optional_input(op_draft *draft, size_t least);

/* Makes `position`, if it is present, a valid place in the drafted sequence. */
void draft_position(op_draft *draft, const tensor *sequence, tensor *position);

/* A datatype for the items. */
dtype draft_item_dtype(op_draft *draft);
