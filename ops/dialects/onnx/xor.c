#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, is_not_equal));
}

const op_def onnx_xor[] =
    ONNX_VERSIONS((SINCE(7, ON_BOOL)), .name = "Xor",
                  .summary = "Whether just one of A and B holds, with broadcasting.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "xor",
                  .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"C"}), .infer = infer_broadcast,
                  .prepare = prepare, .propose = propose_broadcast);
