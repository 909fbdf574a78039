#include "ops/dialects/tflite/shared/complex.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/kernels/clamped.h"

double product_ratio(const op_node *node)
{
    return scale_ratio(&node->arithmetic, RATIO_FLOAT, tensor_scale(&node->in[0]),
                       tensor_scale(&node->in[1]), tensor_scale(&node->out[0]));
}

bool product_codes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, code_wrapping wrapping)
{
    const rescaler output = rescaler_for(&node->arithmetic, ROUND_DOUBLE, product_ratio(node));
    code_range range;
    return require_symmetric_int16(ctx, node) &&
           fused_code_range(ctx, node, fused_activation(node), &range) &&
           code_product_plan(ctx, node, plan, output, range, wrapping);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!require_all_quantized_or_none(ctx, node))
        return false;
    if (node->in[0].dtype == DT_C64)
        return (fused_activation(node) == FUSED_NONE ||
                fail_attribute(ctx, "fused_activation_function",
                               "complex numbers cannot be clamped; give NONE")) &&
               complex_product_plan(ctx, node, plan);
    if (tensor_is_quantized(&node->in[0]))
        return product_codes_plan(ctx, node, plan, (code_wrapping){0});
    return clamped_plan(ctx, node, plan, KERNEL(ctx->isa, clamped_multiply),
                        fused_activation(node));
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
        .verified = TFLITE_RUN,
        .meaning = "mul",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted =
                              ON_F32 | TFLITE_BYTES | ON_I32 | ON_I64 | ON_U32 | ON_I16 | ON_C64,
                          .quantized = TFLITE_BYTES,
                          .may_be_quantized = ON_I16},
        .attrs = ATTRS(fused_attrs, FUSED_ACTIVATION_ATTR(fused_attrs)),
        .lacks = LACKS({{ON_I16}, TFLITE_BYTES}),
        .rescales = true,
        .prepare = prepare,
        .propose = propose_product,
    },
    {0},
};
