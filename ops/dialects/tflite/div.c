#include "ops/dialects/tflite/shared/quotient.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return quotient_plan(ctx, node, plan, usual_precision(node));
}

const op_def tflite_div[] = {
    {
        .name = "DIV",
        .summary = "input1 / input2 with broadcasting, then the activation.",
        .notes =
            "Even with no activation, floats are clamped to ±FLT_MAX, so unlike its onnx and "
            "mindspore namesakes it never gives an infinity, except under xnnpack. INT32 rounds "
            "toward zero, and its lowest value over -1 is itself. A divisor that is or stands for "
            "the integer 0 is refused. UINT8 multiplies by a fixed-point reciprocal. Where a small "
            "numerator meets a large divisor, TensorFlow Lite shifts by more than 31 bits and its "
            "result is undefined; opserve gives the zero point. LiteRT saturates the lowest value "
            "over -1.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "div",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8 | ON_I32,
                          .quantized = ON_U8,
                          .in_micro = ON_F32 | ON_I32},
        .attrs = ATTRS(fused_attrs, FUSED_ACTIVATION_ATTR(fused_attrs)),
        .lacks = LACKS({IN_LITERT, {ON_I8 | ON_I16}}, {IN_MICRO, {ON_I8}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
        .propose = propose_quotient,
    },
    {0},
};
