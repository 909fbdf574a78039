#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/division.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return division_plan(ctx, node, plan, KERNEL(ctx->isa, divide));
}

const op_def onnx_div[] =
    ONNX_VERSIONS((SINCE(7, ONNX_WIDE_NUMBERS), SINCE(13, ONNX_WIDE_NUMBERS | ON_BF16),
                   SINCE(14, ONNX_NUMBERS | ON_BF16)),
                  .name = "Div", .summary = "A / B, with broadcasting.",
                  .notes = "An integer quotient goes toward zero, the lowest value over -1 is "
                           "itself, and a zero divisor is refused. Floats follow IEEE 754.",
                  .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "div",
                  .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"C"}), .infer = infer_broadcast,
                  .prepare = prepare, .propose = propose_division);
