#pragma once

#include "generated/onnx.pb-c.h"
#include "ops/graph/graph.h"

/* Each fills the datatype and shape of `t`, which has its name, or else its `lack`. */
bool read_onnx_constant(op_ctx *ctx, const Onnx__Tensor *message, const external_data *external,
                        graph_tensor *t);
bool read_onnx_type(op_ctx *ctx, const Onnx__Type *type, graph_tensor *t);

/* The value of an attribute that holds a type, as an empty tensor or sequence of that type. NULL if
 * opserve lacks the type, or memory ran out. */
const tensor *onnx_empty_value(op_ctx *ctx, const Onnx__Type *type);

/* Parses a message into the context's arena. NULL if it is damaged, or memory ran out. */
void *onnx_unpack(op_ctx *ctx, const ProtobufCMessageDescriptor *kind, const void *bytes,
                  size_t size);

/* Gives a message the values of a BYTES tensor, which have no raw form. It points to them. */
bool onnx_set_strings(op_ctx *ctx, const tensor *t, Onnx__Tensor *message);
