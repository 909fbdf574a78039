#pragma once

#include "ops/core/context.h"

/* Refuses the call if this thread's stack may be too small for it. A coroutine's stack, whose size
 * cannot be asked for, passes. */
bool check_stack(op_ctx *ctx);
