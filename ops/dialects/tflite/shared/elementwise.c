#include "ops/dialects/tflite/shared/elementwise.h"

#include <float.h>
#include <math.h>

#include "ops/kernels/arithmetic.h"
#include "ops/kernels/flushing.h"
#include "ops/quant/portable.h"

enum { XNNPACK_MAX_RANK = 6 };

/* The delegate declines a tensor that names a later axis, even if it has one scale. */
static bool names_later_axis(const tensor *t)
{
    return t->quant.per_channel && t->quant.axis != 0;
}

bool is_for_xnnpack(const op_node *node, int activation)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (names_later_axis(&node->in[i]))
            return false;
    return follows(node, ARITHMETIC_XNNPACK) && activation <= FUSED_RELU6 &&
           !names_later_axis(&node->out[0]) && node->out[0].shape.rank <= XNNPACK_MAX_RANK &&
           dtype_in(node->in[0].dtype, ON_F32 | TFLITE_BYTES);
}

bool require_micro_on(op_ctx *ctx, const op_node *node, dtype_set present)
{
    return !follows(node, ARITHMETIC_MICRO) || require_arithmetic_on(ctx, node, present);
}

bool require_all_quantized_or_none(op_ctx *ctx, const op_node *node)
{
    const tensor *first = &node->in[0];
    for (size_t i = 1; i <= node->input_count; i++) {
        const tensor *other = i < node->input_count ? &node->in[i] : &node->out[0];
        const tensor *with = tensor_is_quantized(first) ? first : other;
        const tensor *without = with == first ? other : first;
        if (tensor_is_quantized(with) && !tensor_is_quantized(without))
            return fail_quantization(
                ctx, without,
                "%s is quantized, but %s is not; give both a scale and zero_point, or neither",
                with->name, without->name);
    }
    return true;
}

/* With open ends at the infinities. */
static float_range open_float_range(int activation)
{
    float_range range = fused_float_range(activation);
    return (float_range){range.min == -FLT_MAX ? -INFINITY : range.min,
                         range.max == FLT_MAX ? INFINITY : range.max};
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

static int64_t size_from_end(const shape *s, int back)
{
    return back < s->rank ? s->dims[s->rank - 1 - back] : 1;
}

/* Where the first input is the same all along a row, XNNPACK makes it the second operand. */
static bool xnnpack_swaps(const op_node *node)
{
    int back = 0;
    while (back < node->out[0].shape.rank && size_from_end(&node->out[0].shape, back) == 1)
        back++;
    return flushes(node, FUSED_NONE) && size_from_end(&node->in[0].shape, back) == 1;
}

bool extremum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                   size_t favoured)
{
    favoured = xnnpack_swaps(node) ? 0 : favoured;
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

code_range xnnpack_code_range(const op_node *node, int activation)
{
    const float_range real = open_float_range(activation);
    const float scale = tensor_scale(&node->out[0]);
    code_range range = output_range(node);
    range.min = (int32_t)fmax(range.min, nearbyintf(real.min / scale + (float)range.zero_point));
    range.max = (int32_t)fmin(range.max, nearbyintf(real.max / scale + (float)range.zero_point));
    return range;
}

rescaler xnnpack_rescaler(const op_node *node, float ratio)
{
    return rescaler_for(&node->arithmetic, ROUND_HALF_UP, nearbyintf(256 * ratio) / 256);
}

vector_blocks broadcast_blocks(const op_node *node, size_t size, bool *repeats_one)
{
    /* From the last axis, the kernels take five stretches: equal sizes, `a` repeated, equal, `b`
     * repeated, equal. `a` is the input that is repeated first. */
    const shape *a = &node->in[0].shape, *b = &node->in[1].shape;
    const int rank = node->out[0].shape.rank;
    size_t stretches[5] = {1, 1, 1, 1, 1};
    int back = 0;
    for (int i = 0; i < 5; i++) {
        if (i == 1 && size_from_end(a, back) != 1) {
            a = &node->in[1].shape;
            b = &node->in[0].shape;
        }
        for (; back < rank; back++) {
            int64_t in_a = size_from_end(a, back), in_b = size_from_end(b, back);
            if (i == 1 ? in_a != 1 : i == 3 ? in_b != 1 : in_a != in_b)
                break;
            stretches[i] *= (size_t)size_from_end(&node->out[0].shape, back);
        }
    }
    *repeats_one = stretches[0] == 1;
    return (vector_blocks){stretches[*repeats_one ? 1 : 0], back == rank ? size : 0};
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

double half_span(const tensor *t)
{
    return tensor_is_quantized(t) ? ldexp(tensor_scale(t), 8 * (int)dtype_size(t->dtype) - 1) : 0;
}

void draft_output_reach(op_draft *draft, double reach)
{
    tensor *out = &draft->out[0];
    if (!tensor_is_quantized(out) || !(reach > 0))
        return;
    int exponent = ilogb(reach / half_span(out)) + (int)rng_between(draft->rng, 0, 1);
    draft_quantize(draft, out, ldexp(out->quant.scales[0], exponent), tensor_zero_point(out));
}

void propose_product(op_draft *draft)
{
    propose_broadcast(draft);
    draft_output_reach(draft, half_span(&draft->in[0]) * half_span(&draft->in[1]));
}

void draft_scales_along(op_draft *draft, tensor *t, int axis)
{
    const size_t count = (size_t)t->shape.dims[axis];
    double *scales = ctx_alloc(draft->ctx, count, sizeof *scales);
    int64_t *zero_points = ctx_alloc(draft->ctx, count, sizeof *zero_points);
    if (!scales || !zero_points || count == 0 || !tensor_is_quantized(t))
        return;
    for (size_t i = 0; i < count; i++) {
        scales[i] = t->quant.scales[0] * (double)rng_between(draft->rng, 4, 16) / 8;
        zero_points[i] = t->quant.zero_points[0] / rng_between(draft->rng, 1, 3);
    }
    t->quant = (quantization){count, true, axis, scales, zero_points};
}

void draft_channel_scales(op_draft *draft, tensor *t)
{
    if (!draft->is_example && t->shape.rank > 0 && rng_one_in(draft->rng, 5))
        draft_scales_along(draft, t, (int)rng_between(draft->rng, 0, t->shape.rank - 1));
}
