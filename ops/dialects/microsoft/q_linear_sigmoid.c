#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/kernels/runtime_curves.h"

static float logistic(float x, float unused)
{
    KERNEL(ISA_SCALAR, rational_sigmoid)->on[DT_F32](&(row){1, {&x}, &x});
    return x;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return qlinear_activation_plan(ctx, node, plan, logistic, 0);
}

static void propose(op_draft *draft)
{
    draft_unary_codings(draft, 0.125);
}

const op_def microsoft_q_linear_sigmoid[] = {
    {
        .name = "QLinearSigmoid",
        .summary = "1 / (1 + e^-x) of a quantized tensor, requantized.",
        .notes = "A table of 256 codes, from onnxruntime's FP32 approximation of the function.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_sigmoid",
        QLINEAR_ACTIVATION_PORTS,
        QLINEAR_TYPES,
        .infer = infer_qlinear_unary,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
