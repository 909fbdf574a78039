#include "ops/dialects/tflite/shared/sum.h"
#include "ops/kernels/clamped.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const int activation = ((const sum_attrs *)node->attrs)->fused_activation_function;
    if (!require_int16_form(ctx, node))
        return false;
    if (tensor_is_quantized(&node->in[0]))
        return tflite_sum_plan(ctx, node, plan, false);
    const bool ignores_activation = follows(node, ARITHMETIC_MICRO) && node->in[0].dtype == DT_I32;
    return clamped_plan(ctx, node, plan, KERNEL(ctx->isa, clamped_add),
                        ignores_activation ? FUSED_NONE : activation);
}

const op_def tflite_add[] = {
    {
        .name = "ADD",
        .summary = "input1 + input2 with broadcasting, then the activation.",
        .notes = "Even with no activation, floats are clamped to ±FLT_MAX, so unlike its onnx and "
                 "mindspore namesakes it never gives an infinity, except under xnnpack. Plain "
                 "integers wrap before the activation. Codes are shifted left by 20 bits (INT16: "
                 "15), rescaled to twice the larger scale, added and rescaled again; an output "
                 "scale so small that TensorFlow Lite aborts is refused. The power-of-two INT16 "
                 "kernel cannot broadcast in TensorFlow Lite; here it does. TFLite Micro has no "
                 "such kernel, and ignores the activation on INT32.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "add",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES | ON_I32 | ON_I64 | ON_I16,
                          .quantized = TFLITE_BYTES,
                          .may_be_quantized = ON_I16,
                          .in_micro = MICRO_USUAL | ON_I32},
        .attrs = SUM_ATTRS,
        .lacks = LACKS({IN_LITERT, {ON_F16}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
        .propose = propose_broadcast,
    },
    {0},
};
