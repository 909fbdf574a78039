#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/strided.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = (shape){0};
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int64_t count = (int64_t)tensor_count(&node->in[0]);
    strided_move move = {.constant = ctx_copy(ctx, &count, sizeof count)};
    return move.constant && strided_plan(ctx, plan, &move, 1);
}

const op_def onnx_size[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Size",
    .summary = "The number of the input's elements.", .verified = ONNX_VERIFIED, .meaning = "size",
    .types[TYPE_T] = {ON_COMPOUND}, .inputs = PORTS({"data", TYPE_T, PORT_SHAPE_ONLY}),
    .outputs = PORTS({"size", TYPE_U}), .types[TYPE_U].accepted = ON_I64, .infer = infer,
    .prepare = prepare);
