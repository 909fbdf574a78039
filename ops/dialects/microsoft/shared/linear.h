/* onnxruntime's QuantizeLinear and DequantizeLinear, which bring 4-bit and 16-bit codes to models
 * whose opset lacks them. They are the standard operators of a later opset. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/dialects/onnx/shared/linear.h"

extern const op_def onnx_quantize_linear[], onnx_dequantize_linear[];

enum { LINEAR_CODES = ONNX_BYTES | ON_I16 | ON_U16 | DT_BIT(DT_I4) | DT_BIT(DT_U4) };

static inline bool infer_as_standard(op_ctx *ctx, const op_node *node, const op_def *standard)
{
    op_node view = *node;
    view.opset = dtype_table[DT_I4].onnx_opset;
    return standard->infer(ctx, &view);
}
