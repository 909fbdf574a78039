/* Variables that operators keep in a model's session for themselves. */
#pragma once

#include "ops/core/session.h"

/* The number of the variable for `id` among those of that `kind`, which is a constant string. A
 * model can write any variable by its number, so what one holds must be checked before it is used.
 */
bool declare_resource(op_ctx *ctx, const char *kind, uint64_t id, size_t *number);
