#include "ops/dialects/tflite/shared/sum.h"
#include "ops/kernels/clamped.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const int activation = ((const sum_attrs *)node->attrs)->fused_activation_function;
    return tensor_is_quantized(&node->in[0])
               ? tflite_sum_plan(ctx, node, plan, true)
               : clamped_plan(ctx, node, plan, KERNEL(ctx->isa, clamped_subtract), activation);
}

const op_def tflite_sub[] = {
    {
        .name = "SUB",
        .summary = "input1 - input2 with broadcasting, then the activation.",
        .notes =
            "Even with no activation, floats are clamped to ±FLT_MAX, so unlike its onnx and "
            "mindspore namesakes it never gives an infinity, except under xnnpack. Plain "
            "integers wrap before the activation. Codes follow ADD's recipe. TFLite Micro has "
            "no power-of-two kernel. With an output scale so small that ADD would abort, TFLite "
            "Micro aborts and the other built-in kernels shift by a negative count, so that x - x "
            "is one code above the zero point on x86-64; opserve gives the true difference.",
        .verified = TFLITE_RUN,
        .meaning = "sub",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES | ON_I32 | ON_I64,
                          .quantized = TFLITE_CODES},
        .attrs = SUM_ATTRS,
        .rescales = true,
        .prepare = prepare,
        .propose = propose_broadcast,
    },
    {0},
};
