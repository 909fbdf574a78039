/* Arm adds codes in fixed point, and fuses the last steps of their product. */
#include <math.h>

#include "ops/core/claim.h"
#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/quant/codes.h"

typedef struct {
    coding a, b, c;
    int32_t multipliers[2];
    int shift;
} operands;

static operands read_operands(const op_node *node)
{
    return (operands){coding_at(node, BINARY_A_SCALE), coding_at(node, BINARY_B_SCALE),
                      coding_at(node, BINARY_OUTPUT_SCALE)};
}

static bool plan_codes(op_ctx *ctx, const op_node *node, op_plan *plan, code_formula *formula,
                       operands o)
{
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.formula = formula,
                            ARGS(o),
                            .operands = {{&node->in[BINARY_A]}, {&node->in[BINARY_B]}}});
}

static int32_t sum_in_fixed_point(const void *args, const int32_t *codes, size_t position,
                                  op_trace *trace)
{
    const operands *o = args;
    trace_constant(trace, "A_multiplier", o->multipliers[0], "A_scale / C_scale * 2^shift");
    trace_constant(trace, "B_multiplier", o->multipliers[1], "B_scale / C_scale * 2^shift");
    trace_constant(trace, "shift", o->shift, "so that the larger multiplier has 22 bits");
    const int64_t a = code_centred(codes[0], o->a.zero_point, "A", trace);
    const int64_t b = code_centred(codes[1], o->b.zero_point, "B", trace);
    const int64_t sum = a * o->multipliers[0] + b * o->multipliers[1];
    trace_integer(trace, "sum", sum, "of each centred code times its multiplier");
    const int64_t rounded = (sum - (sum < 0) + ((int64_t)1 << (o->shift - 1))) >> o->shift;
    trace_integer(trace, "rescaled", rounded, "shifted right, with ties away from zero");
    const dtype type = o->c.type;
    const code_range range = {o->c.zero_point, (int32_t)dtype_min(type), (int32_t)dtype_max(type),
                              type};
    return code_from(&range, (int32_t)rounded, trace);
}

static int32_t sum_in_floats(const void *args, const int32_t *codes, size_t position,
                             op_trace *trace)
{
    const operands *o = args;
    const int32_t a = code_centred(codes[0], o->a.zero_point, "A", trace);
    const int32_t b = code_centred(codes[1], o->b.zero_point, "B", trace);
    const float steps = fmaf(o->a.scale, (float)a, o->b.scale * (float)b) / o->c.scale;
    trace_f32(trace, "steps", steps, "the sum of the real numbers, over C_scale");
    return round_to_code(o->c.type, steps + (float)o->c.zero_point, trace);
}

/* False if a ratio of the scales is too small or too large for 32 bits. */
static bool find_multipliers(operands *o)
{
    enum { MULTIPLIER_BITS = 22, LARGEST_SHIFT = 31 };
    const float ratios[] = {o->a.scale / o->c.scale, o->b.scale / o->c.scale};
    for (size_t i = 0; i < 2; i++)
        if (!(ratios[i] >= 0x1p-14f && ratios[i] < 256))
            return false;
    o->shift = MULTIPLIER_BITS - 1 - ilogbf(fmaxf(ratios[0], ratios[1]));
    for (size_t i = 0; i < 2; i++) {
        o->multipliers[i] = (int32_t)rintf(ldexpf(ratios[i], o->shift));
        if (o->multipliers[i] >= 1 << MULTIPLIER_BITS)
            return false;
    }
    return o->shift <= LARGEST_SHIFT;
}

static bool prepare_sum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    operands o = read_operands(node);
    code_formula *formula = find_multipliers(&o) ? sum_in_fixed_point : sum_in_floats;
    return plan_codes(ctx, node, plan, formula, o);
}

static int32_t fused_product(const void *args, const int32_t *codes, size_t position,
                             op_trace *trace)
{
    const operands *o = args;
    const int32_t a = code_centred(codes[0], o->a.zero_point, "A", trace);
    const int32_t whole = a * code_centred(codes[1], o->b.zero_point, "B", trace);
    const float ratio = o->a.scale * o->b.scale / o->c.scale;
    const float shifted = fmaf((float)whole, ratio, (float)o->c.zero_point);
    trace_integer(trace, "product", whole, "of the centred codes");
    trace_constant_f32(trace, "ratio", ratio, "A_scale * B_scale / C_scale");
    trace_f32(trace, "shifted", shifted, "product * ratio + C_zero_point, fused");
    return round_to_code(o->c.type, shifted, trace);
}

static bool prepare_product(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_codes(ctx, node, plan, fused_product, read_operands(node));
}

const op_claim onnxruntime_arm64_codes_claims[] = {
    {"com.microsoft.QLinearAdd", .prepare = prepare_sum},
    {"com.microsoft.QLinearMul", .prepare = prepare_product},
    {0},
};
