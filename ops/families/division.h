#pragma once

#include "ops/families/elementwise.h"

/* Plans `kernel` on the node's two inputs. If they are integers, running it refuses a zero in the
 * second, as `data`. */
bool division_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel);

/* For op_def.propose: shapes that broadcast, and no zero in an integer divisor. */
void propose_division(op_draft *draft);
