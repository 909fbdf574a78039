#include <math.h>

#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/families/leaky.h"
#include "ops/kernels/flushing.h"

typedef struct {
    float alpha;
} attrs;

static bool xnnpack_takes(float positive, float negative)
{
    return positive >= 0x1p-8f && positive <= 128 && fabsf(negative) >= 0x1p-8f &&
           negative >= -128 + 0x1p-8f && negative <= 128;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const float alpha = ((const attrs *)node->attrs)->alpha;
    const bool is_delegated = follows(node, ARITHMETIC_XNNPACK) && isnormal(alpha);
    if (node->in[0].dtype == DT_F32 && is_delegated && !node->arithmetic.faults) {
        real_args args = {alpha};
        return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, leaky_by_sign_bit), args);
    }
    if (node->in[0].dtype == DT_F32)
        return leaky_plan(ctx, node, plan, alpha, ZERO_IS_MULTIPLIED);

    const float in = tensor_scale(&node->in[0]), out = tensor_scale(&node->out[0]);
    if (is_delegated && node->in[0].dtype != DT_I16 && xnnpack_takes(in / out, in / out * alpha))
        return two_slopes_plan(ctx, node, plan, xnnpack_rescaler(node, in / out),
                               xnnpack_rescaler(node, in / out * alpha));

    rescaler negative = tflite_rescaler(node, usual_precision(node), in, alpha, out);
    if (follows(node, ARITHMETIC_LITERT) || follows(node, ARITHMETIC_MICRO))
        negative.quirk = QUIRK_BY_MAGNITUDE;
    return require_symmetric_outside_micro(ctx, node) &&
           two_slopes_plan(ctx, node, plan,
                           tflite_rescaler(node, usual_precision(node), in, 1, out), negative);
}

const op_def tflite_leaky_relu[] = {
    {
        .name = "LEAKY_RELU",
        .summary = "x where x > 0, otherwise alpha * x.",
        .notes = "Unlike its mindspore and onnx namesakes it multiplies zeros, so a negative alpha "
                 "flips their sign. Codes have one multiplier for each side, evaluated in FP32. "
                 "LiteRT and TFLite Micro use FP64, and apply a negative alpha's sign last, which "
                 "changes ties. XNNPACK keeps each multiplier in 256ths.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "leaky_relu",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES,
                          .quantized = TFLITE_CODES,
                          .in_micro = MICRO_USUAL},
        .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "0",
                               .doc = "The slope; may be negative or above 1.", .role = ROLE_SLOPE,
                               .samples = "0.2|0.5|0.25|0.01|1.7|-0.6|-0.25"}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
    },
    {0},
};
