#include "ops/arithmetics/takes.h"
#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/dialects/tflite/shared/tables.h"
#include "ops/kernels/activation.h"
#include "ops/kernels/clamped.h"
#include "ops/kernels/flushing.h"
#include "ops/kernels/transcendental.h"

static bool plan_floats(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel)
{
    const real_args args = {.alpha = 1}; /* ELU's; the others read none */
    return flushing_plan(ctx, node, plan, FUSED_NONE,
                         &(elementwise_spec){.kernel = kernel, ARGS(args)});
}

static bool plan_curve(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *on_floats,
                       real_function *on_codes)
{
    if (node->in[0].dtype == DT_F32)
        return plan_floats(ctx, node, plan, on_floats);
    return xnnpack_table_plan(ctx, node, plan, on_codes, XNNPACK_TIES_AWAY);
}

static bool prepare_logistic(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_curve(ctx, node, plan, KERNEL(ctx->isa, sigmoid), xnnpack_logistic);
}

static bool prepare_tanh(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_curve(ctx, node, plan, KERNEL(ctx->isa, hyperbolic_tangent), real_tanh);
}

static bool prepare_elu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_curve(ctx, node, plan, KERNEL(ctx->isa, elu), real_elu);
}

static bool prepare_gelu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const gelu_options *options = node->attrs;
    return plan_floats(ctx, node, plan,
                       options->approximate ? KERNEL(ctx->isa, gelu_tanh) : KERNEL(ctx->isa, gelu));
}

/* The delegate fails on HARD_SWISH above its highest rank, so there is no result to follow.
 * That operator and RELU6 keep their formulas there, without the flush. */
static bool prepare_hard_swish(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const row_kernel *kernel = KERNEL(ctx->isa, hard_swish_fused);
    return xnnpack_takes(node) ? plan_floats(ctx, node, plan, kernel)
                               : kernel_plan(ctx, node, plan, kernel);
}

static bool prepare_neg(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_floats(ctx, node, plan, KERNEL(ctx->isa, zero_minus));
}

/* Both roots refine an estimate that differs between processors. */
static bool infer_root(op_ctx *ctx, op_node *node)
{
    node->tolerance = (op_tolerance)WITHIN_ULPS(4);
    return node->def->infer(ctx, node);
}

static bool prepare_sqrt(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_floats(ctx, node, plan, KERNEL(ctx->isa, newton_root));
}

static bool prepare_rsqrt(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_floats(ctx, node, plan, KERNEL(ctx->isa, newton_reciprocal_root));
}

static bool plan_clamp(op_ctx *ctx, const op_node *node, op_plan *plan, int activation)
{
    const float_range range = open_float_range(activation);
    const clamp_args args = {range.min, range.max};
    return flushing_plan(ctx, node, plan, activation,
                         &(elementwise_spec){.kernel = KERNEL(ctx->isa, clamp), ARGS(args)});
}

static bool prepare_relu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_clamp(ctx, node, plan, FUSED_RELU);
}

static bool prepare_relu6(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_takes(node) ? plan_clamp(ctx, node, plan, FUSED_RELU6)
                               : relu_plan(ctx, node, plan, FUSED_RELU6);
}

static bool prepare_relu_n1_to_1(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_clamp(ctx, node, plan, FUSED_RELU_N1_TO_1);
}

const op_claim xnnpack_unary_claims[] = {
    {"tflite.ELU", .takes = xnnpack_takes, .prepare = prepare_elu},
    {"tflite.GELU", .takes = xnnpack_takes_floats, .prepare = prepare_gelu},
    {"tflite.HARD_SWISH", .takes = has_floats, .prepare = prepare_hard_swish},
    {"tflite.LOGISTIC", .takes = xnnpack_takes, .prepare = prepare_logistic},
    {"tflite.NEG", .takes = xnnpack_takes_floats, .prepare = prepare_neg},
    {"tflite.RELU", .takes = xnnpack_takes_floats, .prepare = prepare_relu},
    {"tflite.RELU6", .takes = has_floats, .prepare = prepare_relu6},
    {"tflite.RELU_N1_TO_1", .takes = xnnpack_takes_floats, .prepare = prepare_relu_n1_to_1},
    {"tflite.RSQRT", .infer = infer_root, .takes = xnnpack_takes_floats, .prepare = prepare_rsqrt},
    {"tflite.SQRT", .infer = infer_root, .takes = xnnpack_takes_floats, .prepare = prepare_sqrt},
    {"tflite.TANH", .takes = xnnpack_takes, .prepare = prepare_tanh},
    {0},
};
