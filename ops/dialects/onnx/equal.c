#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/strings.h"
#include "ops/kernels/logic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_BYTES)
        return string_equality_plan(ctx, node, plan, false);
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, is_equal));
}

const op_def onnx_equal[] = ONNX_VERSIONS(
    (SINCE(7, ON_BOOL | ON_I32 | ON_I64), SINCE(11, ONNX_TENSORS), SINCE(13, ON_ALL),
     SINCE(19, ON_ALL | ON_BYTES)),
    .name = "Equal", .summary = "Whether A equals B, with broadcasting.",
    .notes = "With a NaN it is false. The two zeros are equal.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "equal", .inputs = PORTS({"A"}, {"B"}),
    .outputs = PORTS({"C", TYPE_U}), .types[TYPE_U] = {ON_BOOL}, .infer = infer_broadcast,
    .prepare = prepare, .propose = propose_broadcast);
