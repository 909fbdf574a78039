#include "ops/dialects/tflite/shared/normalization.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return tflite_prepare_log_softmax(ctx, node, plan);
    return real_log_softmax_plan(ctx, node, plan);
}

const op_def circle_log_softmax[] = {
    {
        .name = "LogSoftmax",
        .summary = "The logarithm of the softmax along the last axis.",
        .notes = "UINT8 works in FP32, as the optimized tflite.LOG_SOFTMAX does, and gives scale"
                 " 1/16 and zero point 255.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "log_softmax",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .quantized = ON_U8},
        .tolerance = WITHIN(1e-6, 2e-6),
        .infer = tflite_infer_log_softmax,
        .prepare = prepare,
    },
    {0},
};
