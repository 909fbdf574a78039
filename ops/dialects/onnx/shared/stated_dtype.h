/* Operators whose attribute `dtype` names the output's datatype. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"

#define ONNX_STATED_DTYPE(owner, samples_)                                                         \
    {                                                                                              \
        ATTR(owner, dtype, ATTR_ENUM), .names = onnx_datatype_names, .optional = true,             \
                                       .samples = (samples_),                                      \
                                       .doc = "The output's datatype; the input's if left out."    \
    }

/* For `infer`. `number` is the attribute's value, which is 0 if it is left out. */
static inline bool onnx_infer_stated_dtype(op_ctx *ctx, op_node *node, int number)
{
    if (number != 0 || node->input_count == 0)
        return onnx_dtype_attribute(ctx, "dtype", number, &node->out[0].dtype);
    node->out[0].dtype = node->in[0].dtype;
    return true;
}
