#include "ops/dialects/mindspore/shared/quantized.h"

#include <math.h>

#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/operands.h"
#include "ops/families/quantized.h"
#include "ops/quant/codes.h"
#include "ops/quant/portable.h"

bool mindspore_is_quantized(const op_node *node)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (tensor_is_quantized(&node->in[i]))
            return true;
    return tensor_is_quantized(&node->out[0]);
}

static code_range activation_range(const op_node *node, int activation)
{
    code_range range = output_range(node);
    if (activation == MINDSPORE_RELU || activation == MINDSPORE_RELU6)
        range.min = range.zero_point;
    float six = roundf(6 / tensor_scale(&node->out[0]) + (float)range.zero_point);
    if (activation == MINDSPORE_RELU6 && six < (float)range.max)
        range.max = (int32_t)six;
    return range;
}

bool mindspore_quantized_add(op_ctx *ctx, const op_node *node, op_plan *plan, int activation)
{
    if (!require_all_quantized_or_none(ctx, node))
        return false;
    code_sum sum = code_sum_for(&node->arithmetic, 20, node->in[0].quant.scales[0],
                                node->in[1].quant.scales[0], node->out[0].quant.scales[0]);
    sum.range = activation_range(node, activation);
    return code_sum_plan(ctx, node, plan, &sum);
}

typedef struct {
    float in_scale, out_scale, slope;
    int32_t zero_point;
    code_range range;
} unary_args;

static bool unary_plan(op_ctx *ctx, const op_node *node, op_plan *plan, code_formula *formula,
                       int activation, float slope)
{
    if (!require_all_quantized_or_none(ctx, node))
        return false;
    unary_args args = {tensor_scale(&node->in[0]), tensor_scale(&node->out[0]), slope,
                       tensor_zero_point(&node->in[0]), activation_range(node, activation)};
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.formula = formula, ARGS(args)});
}

static int32_t nearest_code(const unary_args *p, double steps, op_trace *trace)
{
    int32_t rounded = saturate_real_i32(round(steps));
    trace_integer(trace, "rounded", rounded, "%.9g, ties away from zero", steps);
    return code_from(&p->range, rounded, trace);
}

static int32_t leaky_formula(const void *args, const int32_t *codes, size_t position,
                             op_trace *trace)
{
    const unary_args *p = args;
    float ratio = p->in_scale * (1 / p->out_scale), bias = (float)-p->zero_point * ratio;
    trace_constant_f32(trace, "ratio", ratio, "input scale * (1 / output scale)");
    trace_constant_f32(trace, "bias", bias, "-zero point * ratio, which the slope never scales");
    float code = (float)codes[0], sloped = code <= 0 ? code * p->slope : code;
    trace_f32(trace, "sloped", sloped, "the stored code, times the slope if it is not above 0");
    float steps = sloped * ratio + bias;
    trace_f32(trace, "steps", steps, "sloped * ratio + bias, rounded after each step");
    return nearest_code(p, steps, trace);
}

bool mindspore_quantized_leaky(op_ctx *ctx, const op_node *node, op_plan *plan, float slope)
{
    return unary_plan(ctx, node, plan, leaky_formula, MINDSPORE_LEAKY_RELU, slope);
}

static int32_t shifted(int64_t x, int left)
{
    return left > 0 ? saturate_i32(x * ((int64_t)1 << (left < 31 ? left : 31)))
                    : (int32_t)shift_right(x, -left, ROUND_HALF_AWAY);
}

static rescaler split(float ratio)
{
    return rescaler_for(&(op_arithmetic){0}, ROUND_DOUBLE, ratio);
}

/* Unlike `rescale`, it shifts left only after the product has been rounded. */
static int32_t relu_formula(const void *args, const int32_t *codes, size_t position,
                            op_trace *trace)
{
    const unary_args *p = args;
    const rescaler r = split(p->in_scale / p->out_scale);
    trace_constant(trace, "multiplier", r.multiplier, "ratio = multiplier * 2^(shift - 31)");
    trace_constant(trace, "shift", r.shift, "negative is to the right");
    int32_t x = code_centred(codes[0], p->zero_point, "x", trace);
    int32_t high = high_product(x > 0 ? x : 0, r.multiplier);
    trace_integer(trace, "high_product", high, "max(%d, 0) * multiplier / 2^31, ties upward", x);
    int32_t y = shifted(high, r.shift);
    trace_integer(trace, "rescaled", y, "%d * 2^shift, ties away from zero", high);
    return code_from(&p->range, y, trace);
}

static float real_input(const unary_args *p, int32_t code, op_trace *trace)
{
    float x = p->in_scale * (float)code_centred(code, p->zero_point, "x", trace);
    trace_f32(trace, "x_real", x, "times the scale");
    return x;
}

static int32_t sigmoid_formula(const void *args, const int32_t *codes, size_t position,
                               op_trace *trace)
{
    const unary_args *p = args;
    float y = 1 / (1 + portable_exp(-real_input(p, codes[0], trace)));
    trace_f32(trace, "real", y, "1 / (1 + e^-x)");
    return nearest_code(p, y / p->out_scale, trace);
}

/* Lambert's continued fraction, cut after seven terms. */
static float rational_tanh(float x)
{
    if (fabsf(x) > 5)
        return copysignf(1, x);
    float z = x * x;
    return (((z + 378) * z + 17325) * z + 135135) * x /
           (((28 * z + 3150) * z + 62370) * z + 135135);
}

static int32_t tanh_formula(const void *args, const int32_t *codes, size_t position,
                            op_trace *trace)
{
    const unary_args *p = args;
    float y = rational_tanh(real_input(p, codes[0], trace));
    trace_f32(trace, "real", y, "a rational approximation of tanh, or +-1 beyond +-5");
    double code = round((double)y / p->out_scale + p->range.zero_point);
    int32_t steps = saturate_real_i32(code - p->range.zero_point);
    trace_integer(trace, "rounded", steps, "over the scale; ties go away from code 0");
    return code_from(&p->range, steps, trace);
}

static int32_t within_i16(int64_t x)
{
    return (int32_t)(x < INT16_MIN ? INT16_MIN : x > INT16_MAX ? INT16_MAX : x);
}

/* x * m / 2^15 with ties upward, where m is the rounded upper half of the multiplier. */
static int32_t times_short(int32_t x, const rescaler *r)
{
    int64_t m = within_i16(shift_right(r->multiplier, 16, ROUND_HALF_UP));
    return saturate_i32((x * m + (1 << 14)) >> 15);
}

static int32_t hswish_formula(const void *args, const int32_t *codes, size_t position,
                              op_trace *trace)
{
    const unary_args *p = args;
    const float fine_scale = p->in_scale / 128;
    const rescaler to_output = split(fine_scale / p->out_scale);
    const rescaler to_thirds = split(fine_scale / (3.0f / 32768));
    int32_t x = code_centred(codes[0], p->zero_point, "x", trace) * 128;

    /* The last doubling is held back, so that only it can saturate the result. */
    int early = to_thirds.shift > 1 ? to_thirds.shift - 1 : 0;
    int32_t third = times_short(within_i16(shifted(x, early)), &to_thirds);
    third = within_i16(shifted(third, to_thirds.shift - early));
    int32_t gate = (third + 32768) / 2;
    trace_integer(trace, "gate", gate, "RELU6(x + 3) / 6, in units of 2^-15");
    int32_t product = high_product(gate, (int64_t)times_short(x, &to_output) * 65536);
    trace_integer(trace, "product", product, "x * gate, before the output's shift");
    int32_t y = shifted(product, to_output.shift);
    trace_integer(trace, "rescaled", y, "%d * 2^%d, ties away from zero", product, to_output.shift);
    return code_from(&p->range, y, trace);
}

static bool check_hswish(op_ctx *ctx, const op_node *node)
{
    float in = tensor_scale(&node->in[0]), out = tensor_scale(&node->out[0]);
    return in / out < 128 ||
           fail_quantization(ctx, &node->out[0],
                             "the input's scale %g is 128 or more times the output's %g, where "
                             "MindSpore's HSWISH is undefined; give a larger output scale",
                             (double)in, (double)out);
}

bool mindspore_quantized_activation(op_ctx *ctx, const op_node *node, op_plan *plan, int activation,
                                    float alpha)
{
    static code_formula *const formulas[MINDSPORE_GELU + 1] = {
        [MINDSPORE_RELU] = relu_formula,       [MINDSPORE_RELU6] = relu_formula,
        [MINDSPORE_SIGMOID] = sigmoid_formula, [MINDSPORE_LEAKY_RELU] = leaky_formula,
        [MINDSPORE_TANH] = tanh_formula,       [MINDSPORE_HSWISH] = hswish_formula,
    };
    if (!formulas[activation])
        return fail_attribute(ctx, "activation_type",
                              "activation_type %s has no INT8 kernel in MindSpore; give RELU, "
                              "RELU6, LEAKY_RELU, SIGMOID, TANH or HSWISH",
                              mindspore_activations[activation]);
    return unary_plan(ctx, node, plan, formulas[activation], activation, alpha) &&
           (activation != MINDSPORE_HSWISH || check_hswish(ctx, node));
}
