#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/softmax.h"
#include "ops/dialects/tflite/shared/tables.h"
#include "ops/kernels/clamped.h"

/* Whole vectors multiply in another order than the rest. */
static bool prepare_hard_swish(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const size_t count = tensor_count(&node->in[0]);
    const size_t in_vectors = count - count % vector_lanes(node, DT_F32);
    return kernel_plan_with(ctx, node, plan, KERNEL(ctx->isa, hard_swish_by_sixth),
                            (real_args){(double)in_vectors});
}

static bool plan_s_curve(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve)
{
    int exponent;
    if (!node->def->prepare(ctx, node, plan))
        return false;
    if (node->in[0].dtype != DT_I16 || !s_curve_shifts_input(node, curve, &exponent))
        return true;
    return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "the optimized kernels have another method for an INT16 input of scale "
                "2^%d, which opserve lacks; give another arithmetic",
                exponent);
}

static bool prepare_logistic(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_s_curve(ctx, node, plan, CURVE_LOGISTIC);
}

static bool prepare_tanh(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_s_curve(ctx, node, plan, CURVE_TANH);
}

static bool prepare_softmax(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return checked_softmax_plan(ctx, node, plan, (softmax_rules){.has_bytes_in_fp32 = true});
}

const op_claim optimized_activations_claims[] = {
    {"tflite.HARD_SWISH", .takes = has_floats, .prepare = prepare_hard_swish},
    {"tflite.LOGISTIC", .prepare = prepare_logistic},
    {"tflite.SOFTMAX", .prepare = prepare_softmax},
    {"tflite.TANH", .prepare = prepare_tanh},
    {0},
};
