#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/activation.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, hard_swish),
                            (real_args){.alpha = 1.0f / 6, .beta = 0.5});
}

const op_def onnx_hard_swish[] = ONNX_VERSIONS(
    (SINCE(14, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "HardSwish",
    .summary = "X * HardSigmoid(X), with alpha 1/6 and beta 1/2.",
    .notes = "It multiplies by a rounded 1/6 first; tflite, circle and mindspore divide X * "
             "relu6(X + 3) by 6, so the last bits differ, most of all near -3. -Infinity gives "
             "NaN. FP16 is rounded once; onnxruntime also rounds the HardSigmoid.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "hard_swish", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
