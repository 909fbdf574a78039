/* For an arithmetic that adds up products in its own order or width, whatever the operator. */
#pragma once

#include "ops/families/contraction.h"

/* Each is asked before a contraction gets its usual plan, and may be NULL. It declines by leaving
 * plan->execute NULL. */
typedef struct own_sums {
    bool (*plan_floats)(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                        float_recipe recipe);
    bool (*plan_integers)(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                          const integer_recipe *recipe);
} own_sums;
