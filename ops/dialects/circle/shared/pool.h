#pragma once

#include "ops/dialects/tflite/shared/pool.h"

/* ONE wants the output quantized like the input, and has its own activation ranges. */
bool circle_pool_plan(op_ctx *ctx, const op_node *node, op_plan *plan, tally_kind kind);
