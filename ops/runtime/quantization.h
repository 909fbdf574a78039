#pragma once

#include "ops/core/schema.h"

/* Refuses quantization that the port has no use for, or whose values no framework could hold. */
bool check_quantization(op_ctx *ctx, const op_def *def, const port_def *port, const tensor *t);

/* Refuses a node that cannot run for lack of it. Shapes can be inferred without. */
bool require_quantization(op_ctx *ctx, const op_node *node);
