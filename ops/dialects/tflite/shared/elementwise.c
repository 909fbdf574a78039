#include "ops/dialects/tflite/shared/elementwise.h"

#include <math.h>

#include "ops/kernels/arithmetic.h"
#include "ops/kernels/clamped.h"

bool extremum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                   size_t favoured)
{
    const elementwise_spec spec = {.kernel = kernel,
                                   .operands = {{&node->in[1 - favoured]}, {&node->in[favoured]}}};
    return elementwise_plan(ctx, node, plan, &spec);
}

float_range fused_half_range(int activation)
{
    const float largest = 65504;
    const float_range open = open_float_range(activation);
    return (float_range){fmaxf(open.min, -largest), fminf(open.max, largest)};
}

bool clamped_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                  int activation)
{
    const dtype type = node->in[0].dtype;
    const float_range open = open_float_range(activation);
    const float_range real = (type == DT_F16 ? fused_half_range : fused_float_range)(activation);
    clamp_args args = {real.min, real.max};
    if (!dtype_is_float(type)) {
        /* As in TensorFlow Lite, UINT32 takes -1 for its highest value. */
        args.low_integer = isinf(open.min) ? dtype_min(type) : (int64_t)open.min;
        args.high_integer = isinf(open.max) ? (int64_t)dtype_max(type) : (int64_t)open.max;
    }
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel, ARGS(args)});
}

bool relu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, int activation)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    if (in->dtype == DT_F32) {
        const float_range range = open_float_range(activation);
        clamp_args args = {range.min, range.max};
        return elementwise_plan(ctx, node, plan,
                                &(elementwise_spec){.kernel = KERNEL(ctx->isa, clamp), ARGS(args)});
    }
    code_rescale spec = {
        tflite_rescaler(node, RATIO_FLOAT, tensor_scale(in), 1, tensor_scale(out))};
    return require_symmetric_int16(ctx, node) &&
           fused_code_range(ctx, node, activation, &spec.range) &&
           code_rescale_plan(ctx, node, plan, &spec);
}
