/* What operators on strings share. */
#pragma once

#include "ops/core/byte_string.h"
#include "ops/core/schema.h"

/* Whether the strings of two inputs that broadcast are equal or, with `is_negated`, unequal. */
bool string_equality_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool is_negated);

/* Makes an element the `count` parts with `separator` between them. */
bool element_join_strings(op_ctx *ctx, void *data, size_t index, const byte_span *parts,
                          size_t count, byte_span separator);
