#include "ops/dialects/tflite/shared/slopes.h"
#include "ops/kernels/flushing.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = &node->in[0], *alpha = &node->in[1];
    if (!infer_broadcast(ctx, node))
        return false;
    if (shape_is_known(&in->shape) && shape_is_known(&alpha->shape) &&
        !shape_equal(&in->shape, &node->out[0].shape))
        return fail_shape(ctx, alpha,
                          "alpha has shape %s, which would enlarge input's %s; give a shape that "
                          "broadcasts to it",
                          shape_phrase(&alpha->shape).text, shape_phrase(&in->shape).text);
    return infer_like_input(ctx, node);
}

static bool is_delegated(const op_node *node)
{
    const shape *alpha = &node->in[1].shape;
    return is_for_xnnpack(node, FUSED_NONE) && !node->arithmetic.faults && alpha->rank > 0 &&
           shape_product(alpha, 0, alpha->rank - 1) == 1;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return is_delegated(node)
                   ? kernel_plan(ctx, node, plan, KERNEL(ctx->isa, prelu_by_sign_bit))
                   : prelu_plan(ctx, node, plan, NULL);
    const ratio_precision precision = usual_precision(node);
    return prelu_codes_plan(ctx, node, plan, precision, precision);
}

const op_def tflite_prelu[] = {
    {
        .name = "PRELU",
        .summary = "x where x >= 0, otherwise alpha * x.",
        .notes = "alpha broadcasts to the input by NumPy's rule, so a vector runs along the last "
                 "axis, not along axis 1 as in mindspore.PReLU. The ratios for codes are evaluated "
                 "in FP32, or in FP64 by LiteRT and TFLite Micro. XNNPACK takes only FP32 with a "
                 "vector of slopes.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "prelu",
        .inputs = PORTS({"input"}, {"alpha"}),
        .outputs = PORTS({"output"}),
        .infer = infer,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES,
                          .quantized = TFLITE_BYTES,
                          .in_micro = ON_F32 | ON_I8},
        .lacks = LACKS({IN_LITERT, {ON_I16}}, {IN_LITERT | IN_MICRO, {ON_I16, ON_I8}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
        .propose = propose_prelu,
    },
    {0},
};
