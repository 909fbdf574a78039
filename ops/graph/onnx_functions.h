/* An ONNX model's local functions. Each call is replaced by the function's nodes, as onnxruntime
 * does, so every verb treats those as it does any other. */
#pragma once

#include "generated/onnx.pb-c.h"
#include "ops/core/context.h"

/* A file may leave the standard domain unnamed. */
static inline const char *onnx_domain(const char *stated)
{
    return stated && *stated ? stated : "ai.onnx";
}

/* Changes the message in place, and leaves it with no functions. A tensor `t` of the model's third
 * call, if that is of a function `Block`, is then named "Block#2/t". */
bool onnx_inline_functions(op_ctx *ctx, Onnx__Model *model);
