#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    row_fn *select = KERNEL(ctx->isa, selection)->of_size[dtype_size(node->out[0].dtype)];
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.row = select});
}

const op_def onnx_where[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_TENSORS), SINCE(16, ON_ALL)), .name = "Where",
    .summary = "X where the condition holds, otherwise Y, with broadcasting.",
    .notes = "The chosen element is copied bit for bit; onnxruntime can turn -0 into +0.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "select",
    .types[TYPE_T] = {ON_COMPOUND}, .inputs = PORTS({"condition", TYPE_U}, {"X"}, {"Y"}),
    .outputs = PORTS({"output"}), .types[TYPE_U] = {ON_BOOL}, .infer = infer_broadcast,
    .prepare = prepare, .propose = propose_broadcast);
