#include "ops/dialects/microsoft/shared/qlinear.h"

/* By Horner's rule, from the highest power. */
static float polynomial(const float *coefficients, size_t count, float x)
{
    float value = coefficients[0];
    for (size_t i = 1; i < count; i++)
        value = fmaf(value, x, coefficients[i]);
    return value;
}

/* onnxruntime's rational approximation. Its last bits decide the codes near a tie. */
static float logistic(float x, float unused)
{
    static const float odd[] = {4.37031012579801e-11f, 1.15627324459942e-07f, 6.08574864600143e-05f,
                                8.51377133304701e-03f, 2.48287947061529e-01f};
    static const float even[] = {6.10247389755681e-13f, 5.76102136993427e-09f,
                                 6.29106785017040e-06f, 1.70198817374094e-03f,
                                 1.16817656904453e-01f, 9.93151921023180e-01f};
    const float reach = 18;
    x = x < -reach ? -reach : x > reach ? reach : x;
    const float numerator = x * polynomial(odd, COUNT_OF(odd), x * x);
    const float value = numerator / polynomial(even, COUNT_OF(even), x * x) + 0.5f;
    return value < 0 ? 0 : value;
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
