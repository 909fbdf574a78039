/* This XNNPACK sends ties to even wherever it quantizes a float, and has roots at infinity. */
#include <math.h>

#include "ops/arithmetics/takes.h"
#include "ops/arithmetics/xnnpack/kernels.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/transcendental.h"

static bool takes_codes(const op_node *node)
{
    return node->in[0].dtype != DT_F32 && xnnpack_takes(node);
}

static bool prepare_elu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_table_plan(ctx, node, plan, real_elu, XNNPACK_TIES_TO_EVEN);
}

static bool prepare_logistic(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_table_plan(ctx, node, plan, xnnpack_logistic, XNNPACK_TIES_TO_EVEN);
}

static bool prepare_tanh(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_table_plan(ctx, node, plan, real_tanh, XNNPACK_TIES_TO_EVEN);
}

static bool prepare_mean(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_mean_plan(ctx, node, plan, XNNPACK_TIES_TO_EVEN);
}

static bool prepare_sqrt(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return flushing_plan(ctx, node, plan, FUSED_NONE,
                         &(elementwise_spec){.kernel = KERNEL(ctx->isa, square_root)});
}

/* A Newton step refines its estimate, which makes NaN of an infinite one. */
UNARY_ROW(reciprocal_root_row, NO_ARGS, float, float, x == 0 ? NAN : 1 / sqrtf(x))

static bool prepare_rsqrt(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const row_kernel kernel = {{[DT_F32] = reciprocal_root_row}};
    return flushing_plan(ctx, node, plan, FUSED_NONE, &(elementwise_spec){.kernel = &kernel});
}

static bool prepare_log(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return flushing_plan(ctx, node, plan, FUSED_NONE,
                         &(elementwise_spec){.kernel = KERNEL(ctx->isa, logarithm)});
}

static bool prepare_sum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return xnnpack_sum_plan(ctx, node, plan, XNNPACK_TIES_TO_EVEN);
}

/* A zero keeps its sign. */
static bool prepare_round(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, round_half_even));
}

/* Its FP32 logarithm has an absolute error, which shows near 1. */
static bool infer_log(op_ctx *ctx, op_node *node)
{
    node->tolerance = (op_tolerance)WITHIN(1e-6, 3e-7);
    return node->def->infer(ctx, node);
}

const op_claim litert_xnnpack_unary_claims[] = {
    {"tflite.ELU", .takes = takes_codes, .prepare = prepare_elu},
    {"tflite.LOG", .infer = infer_log, .takes = xnnpack_takes_floats, .prepare = prepare_log},
    {"tflite.LOGISTIC", .takes = takes_codes, .prepare = prepare_logistic},
    {"tflite.MEAN", .takes = xnnpack_takes_mean, .prepare = prepare_mean},
    {"tflite.ROUND", .takes = has_halves, .prepare = prepare_round},
    {"tflite.RSQRT", .takes = xnnpack_takes_floats, .prepare = prepare_rsqrt},
    {"tflite.SQRT", .takes = xnnpack_takes_floats, .prepare = prepare_sqrt},
    {"tflite.SUM", .takes = xnnpack_takes_mean, .prepare = prepare_sum},
    {"tflite.TANH", .takes = takes_codes, .prepare = prepare_tanh},
    {0},
};
