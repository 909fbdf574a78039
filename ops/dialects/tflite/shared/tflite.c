#include "ops/dialects/tflite/shared/tflite.h"

#include <float.h>
#include <math.h>

#include "ops/quant/portable.h"

const char *const fused_activation_names[] = {"NONE",     "RELU", "RELU_N1_TO_1", "RELU6", "TANH",
                                              "SIGN_BIT", NULL};

float_range fused_float_range(int activation)
{
    switch (activation) {
    case FUSED_RELU:
        return (float_range){0, FLT_MAX};
    case FUSED_RELU_N1_TO_1:
        return (float_range){-1, 1};
    case FUSED_RELU6:
        return (float_range){0, 6};
    default:
        return (float_range){-FLT_MAX, FLT_MAX};
    }
}

float_range open_float_range(int activation)
{
    float_range range = fused_float_range(activation);
    return (float_range){range.min == -FLT_MAX ? -INFINITY : range.min,
                         range.max == FLT_MAX ? INFINITY : range.max};
}

bool fused_code_range(op_ctx *ctx, const op_node *node, int activation, code_range *range)
{
    const tensor *out = &node->out[0];
    float_range real = fused_float_range(activation);
    *range = output_range(node);
    if (real.min > -FLT_MAX) {
        double code = (double)roundf(real.min / tensor_scale(out)) + range->zero_point;
        range->min = (int32_t)fmax(range->min, code);
    }
    if (real.max < FLT_MAX) {
        double steps = roundf(real.max / tensor_scale(out));
        if (steps > INT32_MAX)
            return fail_quantization(ctx, out,
                                     "%s has scale %g, which puts the bound of %s beyond INT32; "
                                     "give a larger scale",
                                     out->name, tensor_scale(out),
                                     fused_activation_names[activation]);
        range->max = (int32_t)fmin(range->max, steps + range->zero_point);
    }
    return true;
}

rescaler tflite_rescaler(const op_node *node, ratio_precision native, float a, float b, float c)
{
    const op_arithmetic *arithmetic = &node->arithmetic;
    return rescaler_for(arithmetic, ROUND_DOUBLE, scale_ratio(arithmetic, native, a, b, c));
}

bool is_nearly_power_of_two(float scale, int *exponent)
{
    float logarithm = portable_log(scale) * (1 / portable_log(2));
    *exponent = (int)roundf(logarithm);
    return fabsf(logarithm - roundf(logarithm)) < 1e-3f;
}

bool require_below_one(op_ctx *ctx, const op_node *node, const rescaler *output)
{
    const tensor *out = &node->out[0];
    return output->shift <= 0 ||
           fail_quantization(ctx, out,
                             "%s has scale %g, which makes the last multiplier %g, and the "
                             "framework aborts unless that is below 1; give a scale above %g",
                             out->name, tensor_scale(out), output->real,
                             tensor_scale(out) * output->real);
}

bool tflite_quantized_alike(const tensor *a, const tensor *b)
{
    if (!tensor_is_quantized(a) || !tensor_is_quantized(b))
        return tensor_is_quantized(a) == tensor_is_quantized(b);
    return tensor_scale(a) == tensor_scale(b) && tensor_zero_point(a) == tensor_zero_point(b);
}

static bool are_symmetric(op_ctx *ctx, const tensor *tensors, size_t count)
{
    for (const tensor *t = tensors; t < tensors + count; t++)
        if (t->dtype == DT_I16 && tensor_is_quantized(t) && tensor_zero_point(t) != 0)
            return fail_quantization(ctx, t, "%s is INT16 with zero_point %d; give 0", t->name,
                                     tensor_zero_point(t));
    return true;
}

bool require_symmetric_int16(op_ctx *ctx, const op_node *node)
{
    return are_symmetric(ctx, node->in, node->input_count) &&
           are_symmetric(ctx, node->out, node->output_count);
}
