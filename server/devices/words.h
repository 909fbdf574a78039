/* The text after --runner as a program's arguments. No shell reads it. */
#pragma once

#include "ops/core/context.h"

/* Splits at spaces, with a shell's quotes and backslashes, and expands nothing. The list ends with
 * NULL, and is NULL on failure. */
char **split_command(op_ctx *ctx, const char *text);

/* A copy of `words` in which each of `marks`, which end with NULL, has become the value at its
 * place. NULL on failure. */
char **fill_marks(op_ctx *ctx, char *const *words, const char *const *marks,
                  const char *const *values);
