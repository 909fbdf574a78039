/* In JSON and in text, a complex number is a pair of FP32 numbers. */
#pragma once

#include "ops/core/context.h"

/* Turns the nesting in which the numbers of `t` were found into that of their pairs. They are flat,
 * or in lists of two. */
bool pair_up_parts(op_ctx *ctx, const tensor *t, shape *found);
