#include "ops/dialects/tflite/shared/operands.h"
#include "ops/dialects/tflite/shared/slopes.h"

static dtype alpha_type(dtype input)
{
    return input == DT_I16 ? DT_I8 : input;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = &node->in[0], *alpha = &node->in[1];
    if (!require_type_for_input(ctx, node, alpha, DT_BIT(alpha_type(in->dtype))) ||
        !infer_broadcast(ctx, node))
        return false;
    if (shape_is_known(&in->shape) && shape_is_known(&alpha->shape) &&
        !shape_equal(&in->shape, &node->out[0].shape))
        return fail_shape(ctx, alpha,
                          "alpha has shape %s, which would enlarge input's %s; give a shape that "
                          "broadcasts to it",
                          shape_phrase(&alpha->shape).text, shape_phrase(&in->shape).text);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return prelu_plan(ctx, node, plan, NULL);
    return prelu_codes_plan(ctx, node, plan, RATIO_FLOAT, RATIO_FLOAT);
}

static void propose(op_draft *draft)
{
    tensor *alpha = &draft->in[1];
    if (alpha->dtype != alpha_type(draft->in[0].dtype))
        *alpha = draft->in[0]; /* which for INT16 is drawn again */
    propose_prelu(draft);
}

const op_def tflite_prelu[] = {
    {
        .name = "PRELU",
        .summary = "x where x >= 0, otherwise alpha * x.",
        .notes = "alpha broadcasts to the input by NumPy's rule, so a vector runs along the last "
                 "axis, not along axis 1 as in mindspore.PReLU. The ratios for codes are evaluated "
                 "in FP32, or in FP64 by LiteRT and TFLite Micro. Those two also take INT16, with "
                 "an alpha of INT8. XNNPACK takes only FP32 with a "
                 "vector of slopes.",
        .verified = TFLITE_RUN,
        .meaning = "prelu",
        .inputs = PORTS({"input"}, {"alpha", TYPE_U}),
        .outputs = PORTS({"output"}),
        .infer = infer,
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES, .quantized = TFLITE_CODES},
        .types[TYPE_U] = {.accepted = ON_F32 | TFLITE_BYTES, .quantized = TFLITE_BYTES},
        .rescales = true,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
