#pragma once

#include "ops/core/draft.h"

/* A cast of the first input to or from BYTES. */
bool string_cast_plan(op_ctx *ctx, const op_node *node, op_plan *plan);

/* For op_def.propose: fills `t`, whose shape is final, with strings that start with numbers. */
void draft_numerals(op_draft *draft, tensor *t);
