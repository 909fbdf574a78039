/* Writing a result over an input that nothing else will read, which halves the memory touched. */
#pragma once

#include "ops/core/schema.h"

/* The data of an input that `plan` can take as its first output's too; NULL if there is none. */
void *overwritable_input(const op_node *node, const op_plan *plan);
