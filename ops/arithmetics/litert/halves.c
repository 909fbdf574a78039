#include "ops/arithmetics/litert/halves.h"

#include "ops/core/half.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/quant/portable.h"

extern const arithmetic_def xnnpack_arithmetic;

bool require_builtin_halves(op_ctx *ctx, const op_node *node)
{
    const arithmetic_def *base = arithmetic_base(&node->arithmetic);
    for (size_t i = 0; node->in[0].dtype == DT_F16 && i < MAX_PARENTS; i++)
        if (base->parents[i] == &xnnpack_arithmetic)
            return fail_key(ctx, ERR_UNSUPPORTED, node->in[0].path, "datatype",
                            "opserve lacks XNNPACK's kernel for FP16; give litert-optimized");
    return true;
}

bool infer_with_halves(op_ctx *ctx, op_node *node)
{
    if (dtype_in(node->in[0].dtype, ON_F16 | ON_BF16) && node->tolerance.is_relative)
        node->tolerance = (op_tolerance)WITHIN_ULPS(2);
    return require_builtin_halves(ctx, node) && node->def->infer(ctx, node);
}

static float half(float x)
{
    return f16_to_f32(f16_from_f32(x));
}

/* A product that rounds to -0 stays that under RELU. */
static float clamped(float x, float_range range)
{
    return x < range.min ? range.min : x > range.max ? range.max : x;
}

BINARY_ROW(product, float_range, float, float, clamped(half(x *y), args))

bool prepare_product_of_halves(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const float_range range = fused_half_range(fused_activation(node));
    const elementwise_spec spec = {
        .row = product,
        .result_lane = DT_F32,
        ARGS(range),
        .operands = {{&node->in[0], .lane = DT_F32}, {&node->in[1], .lane = DT_F32}}};
    return elementwise_plan(ctx, node, plan, &spec);
}

static float by_erfc(float x)
{
    return half(0.5f * x) * half(portable_erfc(half(x * half((float)-M_SQRT1_2))));
}

static float by_tanh(float x)
{
    const float cubic = half(half(0.044715f) * half(half(x * x) * x));
    const float angle = half(half((float)(M_2_SQRTPI * M_SQRT1_2)) * half(x + cubic));
    return half(0.5f * x) * half(1 + half(portable_tanh(angle)));
}

UNARY_ROW(gelu_by_erfc, NO_ARGS, float, float, by_erfc(x))
UNARY_ROW(gelu_by_tanh, NO_ARGS, float, float, by_tanh(x))

bool prepare_gelu_of_halves(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool approximate = ((const gelu_options *)node->attrs)->approximate;
    const elementwise_spec spec = {.row = approximate ? gelu_by_tanh : gelu_by_erfc,
                                   .result_lane = DT_F32,
                                   .operands = {{node->in, .lane = DT_F32}}};
    return elementwise_plan(ctx, node, plan, &spec);
}
