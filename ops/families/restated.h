/* An operator that is another one, once its inputs are put in that one's terms. */
#pragma once

#include "ops/core/schema.h"

/* `other` arrives as a copy of the node, and leaves with that operator's `def` and inputs. It
 * shares the node's outputs. This is called again on each run, with that run's node. */
typedef bool node_restater(op_ctx *ctx, op_node *other);

bool restated_plan(op_ctx *ctx, const op_node *node, op_plan *plan, node_restater *restate);
