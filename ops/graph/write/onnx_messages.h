/* Tensors and their types as the messages of an ONNX file. Each is NULL on failure, and points into
 * what it was made from. */
#pragma once

#include "generated/onnx.pb-c.h"
#include "ops/core/context.h"

Onnx__Tensor *onnx_tensor_of(op_ctx *ctx, const tensor *t);

/* It states as much of the shape as is known. */
Onnx__Type *onnx_type_of(op_ctx *ctx, const tensor *t);

/* Without a type if the datatype is unknown. */
Onnx__Value *onnx_value_of(op_ctx *ctx, const tensor *t);

void *onnx_pack(op_ctx *ctx, const ProtobufCMessage *message, size_t *size);
