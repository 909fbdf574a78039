/* onnxruntime's own approximations. They are within the operators' tolerances, but a quantizer
 * after them turns a last bit into a whole step. */
#include <string.h>

#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/core/claim.h"
#include "ops/dialects/microsoft/shared/gelu.h"
#include "ops/kernels/runtime_curves.h"

static bool is_exact_gelu(const op_node *node)
{
    return is_fp32(node) && strcmp(attribute_of(node, "approximate").text, "none") == 0;
}

static bool plan_curve(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel)
{
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel});
}

static bool prepare_erf(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_curve(ctx, node, plan, KERNEL(ctx->isa, polynomial_erf));
}

static bool prepare_gelu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gelu_plan(ctx, node, plan, KERNEL(ctx->isa, polynomial_gelu));
}

static bool prepare_sigmoid(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_curve(ctx, node, plan, KERNEL(ctx->isa, rational_sigmoid));
}

static bool prepare_tanh(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_curve(ctx, node, plan, KERNEL(ctx->isa, rational_tanh));
}

const op_claim onnxruntime_curves_claims[] = {
    {"com.microsoft.BiasGelu", .takes = is_fp32, .prepare = prepare_gelu},
    {"com.microsoft.Gelu", .takes = is_fp32, .prepare = prepare_gelu},
    {"onnx.Erf", .takes = is_fp32, .prepare = prepare_erf},
    {"onnx.Gelu", .takes = is_exact_gelu, .prepare = prepare_gelu},
    {"onnx.Sigmoid", .takes = is_fp32, .prepare = prepare_sigmoid},
    {"onnx.Tanh", .takes = is_fp32, .prepare = prepare_tanh},
    {0},
};
