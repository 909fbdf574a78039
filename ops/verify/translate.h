/* A call of one operator, restated for another that does the same job. */
#pragma once

#include "ops/verify/run.h"

/* The tensors' values stay as they are. An attribute goes to the one with its role or its name, or
 * to an input of its name, and the reverse. Fails as `unsupported` if one that matters has nowhere
 * to go. */
bool translate_call(op_ctx *ctx, const op_run *from, const op_def *to, op_call *call);
