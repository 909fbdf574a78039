#include <math.h>

#include "ops/dialects/tflite/shared/sum.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *a = &node->in[0], *b = &node->in[1];
    if (!tensor_is_quantized(a))
        return row_kernel_plan(ctx, node, plan, KERNEL(ctx->isa, squared_difference), 0);
    const double common = 2 * fmaxf(tensor_scale(a), tensor_scale(b));
    code_sum sum = sum_of_inputs(node, 7);
    sum.output = rescaler_for(&node->arithmetic, ROUND_DOUBLE,
                              common * common / (0x1p14 * tensor_scale(&node->out[0])));
    sum.subtracts = sum.squares = true;
    sum.range = output_range(node);
    return (follows(node, ARITHMETIC_MICRO) || require_below_one(ctx, node, &sum.output)) &&
           code_sum_plan(ctx, node, plan, &sum);
}

const op_def tflite_squared_difference[] = {
    {
        .name = "SQUARED_DIFFERENCE",
        .summary = "(input1 - input2)^2 with broadcasting.",
        .notes = "INT32 wraps. INT8 rescales its inputs as ADD does, with a left shift of 7 bits, "
                 "and then their squared difference.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "squared_difference",
        BINARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | ON_I8 | ON_I32, .quantized = ON_I8},
        .lacks = LACKS({IN_MICRO, {ON_I16}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
        .propose = propose_product,
    },
    {0},
};
