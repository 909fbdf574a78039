#include "ops/dialects/tflite/shared/sum.h"

#include <math.h>

code_sum sum_of_inputs(const op_node *node, int left_shift)
{
    return code_sum_for(&node->arithmetic, left_shift, tensor_scale(&node->in[0]),
                        tensor_scale(&node->in[1]), tensor_scale(&node->out[0]));
}

/* Whole multipliers of up to 21 bits, then one shift. False if the delegate declines the scales. */
static bool xnnpack_sum(const op_node *node, int activation, code_sum *sum)
{
    float ratios[2];
    for (size_t i = 0; i < 2; i++) {
        ratios[i] = tensor_scale(&node->in[i]) / tensor_scale(&node->out[0]);
        if (ratios[i] < 0x1p-10f || ratios[i] >= 256)
            return false;
    }
    const op_arithmetic *a = &node->arithmetic;
    const int shift = 20 - ilogbf(fmaxf(ratios[0], ratios[1]));
    for (size_t i = 0; i < 2; i++)
        sum->inputs[i] = rescaler_for(a, ROUND_HALF_UP, nearbyint(ldexp(ratios[i], shift)));
    sum->output = rescaler_for(a, ROUND_HALF_UP, ldexp(1, -shift));
    sum->range = xnnpack_code_range(node, activation);
    return true;
}

static bool has_power_of_two_scales(const op_node *node, int shifts[2])
{
    int out;
    if (!is_nearly_power_of_two(tensor_scale(&node->out[0]), &out))
        return false;
    for (size_t i = 0; i < 2; i++) {
        if (!is_nearly_power_of_two(tensor_scale(&node->in[i]), &shifts[i]))
            return false;
        shifts[i] -= out;
    }
    return true;
}

static bool shifted_sum(op_ctx *ctx, const op_node *node, const int shifts[2], code_sum *sum)
{
    if (shifts[0] > 0 || shifts[1] > 0 || (shifts[0] < 0 && shifts[1] < 0))
        return fail_quantization(
            ctx, &node->out[0],
            "the scales %g, %g and %g are powers of two, so one input must have the output's and "
            "the other no larger a one; change them, or set pot_scale_int16 to false",
            tensor_scale(&node->in[0]), tensor_scale(&node->in[1]), tensor_scale(&node->out[0]));
    for (size_t i = 0; i < 2; i++)
        sum->inputs[i] = rescaler_for(&node->arithmetic, ROUND_HALF_AWAY, ldexp(1, shifts[i]));
    sum->output = rescaler_for(&node->arithmetic, ROUND_HALF_AWAY, 1);
    return true;
}

/* The optimized 8-bit ADD rescales its inputs more cheaply where it has whole vectors. */
static bool add_vector_loop(op_ctx *ctx, const op_node *node, code_sum *sum)
{
    bool repeats_one;
    sum->blocks = broadcast_blocks(node, 8, &repeats_one);
    const bool shifts_first = node->in[0].dtype == DT_I8 && !repeats_one;
    sum->blocks.size *= shifts_first ? 2 : 1;
    for (size_t i = 0; i < 2; i++) {
        rescaler *r = &sum->block_inputs[i];
        *r = rescaler_for(&node->arithmetic, shifts_first ? ROUND_HALF_UP : ROUND_DOUBLE,
                          sum->inputs[i].real);
        if (node->arithmetic.rounding == ROUND_NATIVE && !shifts_first)
            r->quirk = QUIRK_BARE_SHIFT;
        if (shifts_first && r->shift < -sum->left_shift && in_vector_block(sum->blocks, 0))
            return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                        "opserve cannot reproduce the optimized kernel where one input's scale is "
                        "over 2^20 times the other's; give another arithmetic");
    }
    return true;
}

bool tflite_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool subtracts)
{
    const sum_attrs *attrs = node->attrs;
    const int activation = attrs->fused_activation_function;
    const bool is_wide = node->in[0].dtype == DT_I16, is_micro = follows(node, ARITHMETIC_MICRO);
    code_sum sum = {.subtracts = subtracts};
    if (is_for_xnnpack(node, activation) && xnnpack_sum(node, activation, &sum))
        return code_sum_plan(ctx, node, plan, &sum);
    if (!require_symmetric_outside_micro(ctx, node) ||
        !fused_code_range(ctx, node, activation, &sum.range))
        return false;
    int shifts[2];
    if (is_wide && attrs->pot_scale_int16 && !is_micro && has_power_of_two_scales(node, shifts))
        return shifted_sum(ctx, node, shifts, &sum) && code_sum_plan(ctx, node, plan, &sum);

    code_sum general = sum_of_inputs(node, is_wide ? 15 : 20);
    general.subtracts = subtracts;
    general.range = sum.range;

    if ((!subtracts || is_micro) && !require_below_one(ctx, node, &general.output))
        return false;
    if (!subtracts && !is_wide && follows_optimized(node) && !add_vector_loop(ctx, node, &general))
        return false;
    return code_sum_plan(ctx, node, plan, &general);
}
