/* Arm's floats: its compiler fuses, Eigen estimates reciprocals, and it has FP16 kernels. */
#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/arithmetics/onnxruntime/reciprocal.h"
#include "ops/core/claim.h"
#include "ops/families/elementwise.h"
#include "ops/kernels/flushing.h"
#include "ops/kernels/nan.h"
#include "ops/kernels/runtime_curves.h"

static bool prepare_hard_sigmoid(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const real_args line = {attribute_of(node, "alpha").real, attribute_of(node, "beta").real};
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.kernel = KERNEL(ctx->isa, fused_hard_sigmoid), ARGS(line)});
}

static bool prepare_hard_swish(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return elementwise_plan(ctx, node, plan,
                            &(elementwise_spec){.kernel = KERNEL(ctx->isa, hard_swish_fused)});
}

static bool take_reciprocals(op_ctx *ctx, const op_node *node, const void *unused)
{
    const float *x = node->in[0].data;
    float *y = node->out[0].data;
    for (size_t i = 0, count = tensor_count(node->in); i < count; i++)
        y[i] = settled_f32(reciprocal_at(&node->arithmetic, x[i], i, count));
    return true;
}

static bool prepare_reciprocal(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){.execute = take_reciprocals};
    return true;
}

/* For the FP16 kernels that round each step of a sum or a polynomial, and the operators that the
 * session spells out in those. */
static const lacked_kernel half[] = {{{ON_F16}}, {{0}}};

const op_claim onnxruntime_arm64_floats_claims[] = {
    {"onnx.HardSigmoid", .takes = is_fp32, .prepare = prepare_hard_sigmoid},
    {"onnx.HardSwish", .takes = is_fp32, .prepare = prepare_hard_swish},
    {"onnx.Reciprocal", .takes = is_fp32, .prepare = prepare_reciprocal},

    {"com.microsoft.FastGelu", .lacks = half},
    {"com.microsoft.FusedConv", .lacks = half},
    {"com.microsoft.Gelu", .lacks = half},
    {"com.microsoft.GroupQueryAttention", .lacks = half},
    {"com.microsoft.QuickGelu", .lacks = half},
    {"com.microsoft.MatMulNBits", .lacks = half},
    {"onnx.AveragePool", .lacks = half},
    {"onnx.Conv", .lacks = half},
    {"onnx.Erf", .lacks = half},
    {"onnx.Gelu", .lacks = half},
    {"onnx.Gemm", .lacks = half},
    {"onnx.GlobalAveragePool", .lacks = half},
    {"onnx.GroupNormalization", .lacks = half},
    {"onnx.LogSoftmax", .lacks = half},
    {"onnx.MatMul", .lacks = half},
    {"onnx.MeanVarianceNormalization", .lacks = half},
    {"onnx.Mish", .lacks = half},
    {"onnx.Softmax", .lacks = half},
    {"onnx.Swish", .lacks = half},
    {0},
};
