#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/kernels/clamped.h"

static bool prepare_codes(op_ctx *ctx, const op_node *node, op_plan *plan, int activation)
{
    const op_arithmetic *a = &node->arithmetic;
    const double ratio = scale_ratio(a, usual_precision(node), tensor_scale(&node->in[0]),
                                     tensor_scale(&node->in[1]), tensor_scale(&node->out[0]));
    if (is_for_xnnpack(node, activation) && ratio >= 0x1p-16 && ratio < 256)
        return code_product_plan(ctx, node, plan, rescaler_for(a, ROUND_FP32_HALF_EVEN, ratio),
                                 xnnpack_code_range(node, activation), (code_wrapping){0});

    code_wrapping wrapping = {0};
    if (follows_optimized(node) && node->in[0].dtype != DT_I16) {
        const bool is_signed = node->in[0].dtype == DT_I8;
        bool repeats_one;
        wrapping.blocks = broadcast_blocks(node, is_signed ? 16 : 8, &repeats_one);
        wrapping.saturates_first = is_signed || !repeats_one;
    }
    code_range range;
    return fused_code_range(ctx, node, activation, &range) &&
           code_product_plan(ctx, node, plan, rescaler_for(a, ROUND_DOUBLE, ratio), range,
                             wrapping);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const int activation = ((const fused_attrs *)node->attrs)->fused_activation_function;
    if (!require_int16_form(ctx, node))
        return false;
    if (tensor_is_quantized(&node->in[0]))
        return require_symmetric_int16(ctx, node) && prepare_codes(ctx, node, plan, activation);
    return clamped_plan(ctx, node, plan, KERNEL(ctx->isa, clamped_multiply), activation);
}

const op_def tflite_mul[] = {
    {
        .name = "MUL",
        .summary = "input1 * input2 with broadcasting, then the activation.",
        .notes =
            "Even with no activation, floats are clamped to ±FLT_MAX, so unlike its onnx and "
            "mindspore namesakes it never gives an infinity, except under xnnpack. Plain "
            "integers wrap before the activation. The product of codes is rescaled by a ratio "
            "that is evaluated in FP32, where circle.Mul, LiteRT and TFLite Micro use FP64. "
            "In the optimized "
            "kernels, a result near or past the limits of INT16 can wrap; opserve follows that.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "mul",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES | ON_I32 | ON_I64 | ON_U32 | ON_I16,
                          .quantized = TFLITE_BYTES,
                          .may_be_quantized = ON_I16,
                          .in_micro = MICRO_USUAL | ON_I32},
        .attrs = ATTRS(fused_attrs, FUSED_ACTIVATION_ATTR(fused_attrs)),
        .lacks = LACKS({IN_LITERT, {ON_F16}}, {OUTSIDE_MICRO, {ON_I16}, TFLITE_BYTES}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
        .propose = propose_product,
    },
    {0},
};
