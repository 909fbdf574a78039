#include "ops/dialects/onnx/shared/reduce.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_arg_plan(ctx, node, plan, false);
}

const op_def onnx_arg_max[] = ONNX_VERSIONS(
    ONNX_ARG_VERSIONS, .name = "ArgMax", .summary = "The position of the maximum along one axis.",
    ONNX_ARG, .meaning = "arg_max", .prepare = prepare);
