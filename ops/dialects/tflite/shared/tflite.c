#include "ops/dialects/tflite/shared/tflite.h"

#include <float.h>
#include <math.h>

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

bool require_arithmetic_on(op_ctx *ctx, const op_node *node, dtype_set reproduced)
{
    return dtype_in(node->in[0].dtype, reproduced) ||
           fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "opserve has no %s arithmetic for it on %s; give another arithmetic%s%s",
                arithmetic_names[node->arithmetic.id], dtype_name(node->in[0].dtype),
                reproduced ? ", or " : "", reproduced ? dtypes_phrase(reproduced).text : "");
}
