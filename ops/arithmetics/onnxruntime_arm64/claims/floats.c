/* Arm has FP16 kernels that round every step of a sum or a polynomial. opserve does not follow
 * those, and so refuses them. */
#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/core/claim.h"
#include "ops/families/elementwise.h"
#include "ops/kernels/runtime_curves.h"

static bool prepare_hard_sigmoid(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const real_args line = {attribute_of(node, "alpha").real, attribute_of(node, "beta").real};
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.kernel = KERNEL(ctx->isa, fused_hard_sigmoid), ARGS(line)});
}

static const lacked_kernel half[] = {{{ON_F16}}, {{0}}};

const op_claim onnxruntime_arm64_floats_claims[] = {
    {"onnx.AveragePool", .lacks = half},
    {"onnx.Conv", .lacks = half},
    {"onnx.Erf", .lacks = half},
    {"onnx.Gelu", .lacks = half},
    {"onnx.Gemm", .lacks = half},
    {"onnx.GlobalAveragePool", .lacks = half},
    {"onnx.HardSigmoid", .takes = is_fp32, .prepare = prepare_hard_sigmoid},
    {"onnx.MatMul", .lacks = half},
    {0},
};
