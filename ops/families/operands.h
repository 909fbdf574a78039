/* Checks on an operator's tensors that several dialects make. */
#pragma once

#include "ops/core/schema.h"

/* Whether `part` broadcasts to `whole` without enlarging it, as far as both are known. */
bool shape_broadcasts_to(const shape *part, const shape *whole);

/* For a datatype that may be plain or quantized: the inputs and the first output must agree. */
bool require_all_quantized_or_none(op_ctx *ctx, const op_node *node);
