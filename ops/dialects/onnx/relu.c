#include <math.h>

#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    dtype type = node->in[0].dtype;
    clamp_args args = {.high = INFINITY,
                       .high_integer = dtype_in(type, ON_SIGNED) ? (int64_t)dtype_max(type) : 0};
    elementwise_spec spec = {.kernel = KERNEL(ctx->isa, clamp), ARGS(args)};
    return elementwise_plan(ctx, node, plan, &spec);
}

const op_def onnx_relu[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS), SINCE(14, ON_FLOATS | ON_SIGNED)),
    .name = "Relu", .summary = "X where X is above 0, otherwise 0.",
    .notes =
        "NaN and -0 pass through, whereas the RELU fused into mindspore.AddFusion makes both +0.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "relu", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .infer = infer_like_input, .prepare = prepare);
