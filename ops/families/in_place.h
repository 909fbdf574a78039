/* Writing a result over an input that nothing else will read, which halves the memory touched. */
#pragma once

#include "ops/core/schema.h"

/* Whether `plan` can take that input's memory as its first output's too. Each family answers for
 * its own plans. */
bool elementwise_may_overwrite(const op_node *node, const op_plan *plan, size_t input);
bool strided_may_overwrite(const op_node *node, const op_plan *plan, size_t input);

static inline bool plan_may_overwrite(const op_node *node, const op_plan *plan, size_t input)
{
    return elementwise_may_overwrite(node, plan, input) || strided_may_overwrite(node, plan, input);
}

/* The data of an elementwise plan's first operand, if it may be overwritten and shares no memory
 * with another. Else NULL. */
void *overwritable_input(const op_node *node, const op_plan *plan);
