#include <math.h>

#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/kernels/clamped.h"

static bool prepare_micro(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0];
    code_rescale spec = {rescaler_for(&node->arithmetic, ROUND_DOUBLE, 1), output_range(node)};
    spec.range.min = spec.range.zero_point = tensor_zero_point(in);
    spec.range.max =
        (int32_t)fmin(spec.range.max, (double)roundf(6 / tensor_scale(in)) + spec.range.min);
    return code_rescale_plan(ctx, node, plan, &spec);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool is_micro = follows(node, ARITHMETIC_MICRO);
    if (node->in[0].dtype != DT_F32)
        return is_micro ? prepare_micro(ctx, node, plan) : relu_plan(ctx, node, plan, FUSED_RELU6);
    return is_micro || follows(node, ARITHMETIC_LITERT) || follows(node, ARITHMETIC_XNNPACK)
               ? relu_plan(ctx, node, plan, FUSED_RELU6)
               : row_kernel_plan(ctx, node, plan, KERNEL(ctx->isa, relu6_of_numbers), 0);
}

const op_def tflite_relu6[] = {
    {
        .name = "RELU6",
        .summary = "x clamped to [0, 6].",
        .notes = "NaN and -0 become +0, but they pass in circle.Relu6, XNNPACK, LiteRT and TFLite "
                 "Micro. Codes are rescaled, then clamped; TFLite Micro ignores the output's "
                 "quantization and only clamps.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "relu6",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES,
                          .quantized = TFLITE_CODES,
                          .in_micro = MICRO_USUAL},
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
    },
    {0},
};
