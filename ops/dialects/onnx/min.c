#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/fold.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return fold_plan(ctx, node, plan, &(fold_spec){KERNEL(ctx->isa, minimum)});
}

const op_def onnx_min[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(8, ON_IEEE_FLOATS), SINCE(12, ONNX_NUMBERS),
     SINCE(13, ONNX_NUMBERS | ON_BF16)),
    .name = "Min", .summary = "The least of the inputs.",
    .notes = "A NaN on any side gives NaN, unlike in tflite and circle, and -0 is below +0, where "
             "onnxruntime may give either. Shapes broadcast from opset 8.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "minimum",
    .inputs = PORTS({"data", TYPE_T, PORT_VARIADIC}), .outputs = PORTS({"min"}),
    .infer = onnx_infer_variadic, .prepare = prepare, .propose = onnx_propose_variadic);
