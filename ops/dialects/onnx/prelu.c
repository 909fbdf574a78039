#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/leaky.h"
#include "ops/families/operands.h"
#include "ops/kernels/arithmetic.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0], *slope = &node->in[1];
    if (!shape_broadcasts_to(&slope->shape, &x->shape))
        return fail_shape(ctx, slope,
                          "slope has shape %s, which does not broadcast to X's %s; align it with "
                          "the last axes, as [C, 1, 1] for NCHW",
                          shape_phrase(&slope->shape).text, shape_phrase(&x->shape).text);
    return infer_like_input(ctx, node);
}

static void propose(op_draft *draft)
{
    shape whole = draft->in[0].shape;
    propose_broadcast(draft);
    draft->in[0].shape = whole;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (dtype_in(node->in[0].dtype, ON_FLOATS))
        return prelu_plan(ctx, node, plan, NULL);
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, integer_prelu));
}

const op_def onnx_prelu[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS), SINCE(9, ONNX_WIDE_NUMBERS), SINCE(16, ONNX_WIDE_NUMBERS | ON_BF16)),
    .name = "PRelu", .summary = "slope * X where X < 0, otherwise X.",
    .notes = "The slope is broadcast to X from the last axis, so one for each channel of NCHW has "
             "shape [C, 1, 1]; mindspore.PReLU puts a list on axis 1. Integers wrap. Zeros pass "
             "through, as ONNX specifies; onnxruntime can change the sign of a zero result.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "prelu",
    .inputs = PORTS({"X"}, {"slope"}), .outputs = PORTS({"Y"}), .infer = infer, .prepare = prepare,
    .propose = propose);
