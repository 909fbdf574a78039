#pragma once

#include "ops/core/schema.h"

/* For a kernel that evaluates its ratios in another precision than its runtime's default. The
 * case's own override stays. */
static inline op_node with_ratios_in(const op_node *node, ratio_precision precision)
{
    op_node own = *node;
    if (own.arithmetic.precision == RATIO_NATIVE)
        own.arithmetic.precision = precision;
    return own;
}
