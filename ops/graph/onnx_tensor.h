#pragma once

#include "generated/onnx.pb-c.h"
#include "ops/graph/graph.h"

/* Each fills the datatype and shape of `t`, which has its name, or else its `lack`. */
bool read_onnx_constant(op_ctx *ctx, const Onnx__Tensor *message, const external_data *external,
                        graph_tensor *t);
bool read_onnx_type(op_ctx *ctx, const Onnx__Type *type, graph_tensor *t);
