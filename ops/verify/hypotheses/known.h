/* What MindSpore's kernels are known to do, where opserve follows the specification instead. */
#pragma once

#include "ops/core/schema.h"

/* A sentence on the runtime that makes this mistake in this operator, or NULL. */
const char *known_behaviour(const op_node *node, const char *cause);
