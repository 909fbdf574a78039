#include "ops/dialects/tflite/shared/tables.h"
#include "ops/kernels/activation.h"

static float real_elu(float x, const tensor *out)
{
    return x < 0 ? portable_expm1(x) : x;
}

static float micro_elu(float x, const tensor *out)
{
    return x < 0 ? portable_exp(x) - 1 : x;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return row_kernel_plan(ctx, node, plan, KERNEL(ctx->isa, elu), 1);
    return delegated_table_plan(ctx, node, plan,
                                follows(node, ARITHMETIC_MICRO) ? micro_elu : real_elu);
}

const op_def tflite_elu[] = {
    {
        .name = "ELU",
        .summary = "x where x >= 0, otherwise e^x - 1.",
        .notes = "Unlike onnx.Elu it has no alpha. INT8 goes through a table, built in FP32.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "elu",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | ON_I8, .quantized = ON_I8},
        .tolerance = WITHIN(1e-6, 3e-7),
        .arithmetics = TFLITE_BUILDS,
        .prepare = prepare,
    },
    {0},
};
