#include "ops/dialects/onnx/shared/reduce.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_arg_plan(ctx, node, plan, true);
}

const op_def onnx_arg_min[] = ONNX_VERSIONS(
    ONNX_ARG_VERSIONS, .name = "ArgMin", .summary = "The position of the minimum along one axis.",
    ONNX_ARG, .meaning = "arg_min", .prepare = prepare);
