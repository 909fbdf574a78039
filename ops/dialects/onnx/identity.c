#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/families/layout.h"
#include "ops/kernels/cast.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].held = node->in[0].held;
    return onnx_check_narrow(ctx, node) && infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!dtype_in(node->in[0].dtype, ON_ALL))
        return prepare_plain_copy(ctx, node, plan);
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, identity));
}

const op_def onnx_identity[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL), SINCE(14, ON_ALL | ON_SEQUENCE),
     SINCE(16, ON_ALL | ON_CONTAINERS), SINCE(19, ON_ALL | ON_CONTAINERS | ON_NARROW)),
    .name = "Identity", .summary = "The input, unchanged.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "identity",
    .types[TYPE_T] = {ON_COMPOUND}, .inputs = PORTS({"input"}), .outputs = PORTS({"output"}),
    .infer = infer, .prepare = prepare);
