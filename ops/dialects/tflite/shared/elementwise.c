#include "ops/dialects/tflite/shared/elementwise.h"

#include <math.h>

#include "ops/kernels/arithmetic.h"
#include "ops/kernels/flushing.h"

bool require_int16_form(op_ctx *ctx, const op_node *node)
{
    const tensor *in = &node->in[0];
    if (!require_all_quantized_or_none(ctx, node))
        return false;
    return in->dtype != DT_I16 || tensor_is_quantized(in) || !follows(node, ARITHMETIC_MICRO) ||
           fail_quantization(
               ctx, in,
               "%s is INT16, which TFLite Micro has only as codes; give its scale and zero_point",
               in->name);
}

static bool flushes(const op_node *node, int activation)
{
    return node->in[0].dtype == DT_F32 && is_for_xnnpack(node, activation);
}

/* elementwise_plan for a kernel. Where XNNPACK runs the node, subnormals are flushed and then
 * `activation` is applied. */
static bool plan_kernel(op_ctx *ctx, const op_node *node, op_plan *plan, int activation,
                        const elementwise_spec *spec)
{
    if (!flushes(node, activation))
        return elementwise_plan(ctx, node, plan, spec);
    const float_range range = open_float_range(activation);
    flushing_args args = {spec->kernel->on[DT_F32], ctx_copy(ctx, spec->args, spec->args_size),
                          node->input_count, range.min, range.max};
    elementwise_spec flushing = {.kernel = KERNEL(ctx->isa, flushing),
                                 ARGS(args),
                                 .operands = {spec->operands[0], spec->operands[1]}};
    return args.inner_args && elementwise_plan(ctx, node, plan, &flushing);
}

bool row_kernel_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                     double alpha)
{
    real_args args = {.alpha = alpha};
    return plan_kernel(ctx, node, plan, FUSED_NONE,
                       &(elementwise_spec){.kernel = kernel, ARGS(args)});
}

bool extremum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                   size_t favoured)
{
    favoured = flushes(node, FUSED_NONE) && xnnpack_swaps(node) ? 0 : favoured;
    NO_ARGS none = {0};
    return plan_kernel(
        ctx, node, plan, FUSED_NONE,
        &(elementwise_spec){.kernel = kernel,
                            ARGS(none),
                            .operands = {{&node->in[1 - favoured]}, {&node->in[favoured]}}});
}

bool clamped_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                  int activation)
{
    const dtype type = node->in[0].dtype;
    const float_range open = open_float_range(activation);
    const float_range real =
        flushes(node, activation) ? open_float_range(FUSED_NONE) : fused_float_range(activation);
    clamp_args args = {real.min, real.max};
    if (type != DT_F32) {
        /* As in TensorFlow Lite, UINT32 takes -1 for its highest value. */
        args.low_integer = isinf(open.min) ? dtype_min(type) : (int64_t)open.min;
        args.high_integer = isinf(open.max) ? (int64_t)dtype_max(type) : (int64_t)open.max;
    }
    return plan_kernel(ctx, node, plan, activation,
                       &(elementwise_spec){.kernel = kernel, ARGS(args)});
}

bool relu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, int activation)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    if (in->dtype == DT_F32) {
        const float_range range = open_float_range(activation);
        clamp_args args = {range.min, range.max};
        return plan_kernel(ctx, node, plan, activation,
                           &(elementwise_spec){.kernel = KERNEL(ctx->isa, clamp), ARGS(args)});
    }
    code_rescale spec = {
        tflite_rescaler(node, usual_precision(node), tensor_scale(in), 1, tensor_scale(out))};
    return require_symmetric_int16(ctx, node) &&
           fused_code_range(ctx, node, activation, &spec.range) &&
           code_rescale_plan(ctx, node, plan, &spec);
}
