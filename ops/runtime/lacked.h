/* Tells what only opserve refuses from what the framework refuses too. */
#pragma once

#include "ops/core/schema.h"

/* Refuses a node that fits one of its operator's lacked kernels. Shapes can be inferred without
 * quantization, so a kernel that differs only by having none counts only if `is_to_run`. */
bool check_not_lacked(op_ctx *ctx, const op_node *node, bool is_to_run);

bool check_no_attribute_lacked(op_ctx *ctx, const op_def *def, const op_call *call);
