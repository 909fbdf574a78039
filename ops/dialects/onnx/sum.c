#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/fold.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return fold_plan(ctx, node, plan, &(fold_spec){KERNEL(ctx->isa, add)});
}

const op_def onnx_sum[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(8, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "Sum",
    .summary = "The sum of the inputs, from left to right.",
    .notes = "FP16 and BF16 are summed in FP32 and rounded once. Shapes broadcast from opset 8.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "sum",
    .inputs = PORTS({"data", TYPE_T, PORT_VARIADIC}), .outputs = PORTS({"sum"}),
    .infer = onnx_infer_variadic, .prepare = prepare, .propose = onnx_propose_variadic);
