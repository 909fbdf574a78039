#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    int_argument sizes = argument_named(node, "shape");
    shape wanted;
    int64_t clash[2];
    if (!argument_as_shape(ctx, &node->out[0], &sizes, 0, &wanted))
        return false;
    return broadcast_shapes(&node->in[0].shape, &wanted, &node->out[0].shape, clash) ||
           fail_argument(ctx, &sizes,
                         "input has size %" PRId64 " where shape has %" PRId64
                         "; make them equal, or one of them 1",
                         clash[0], clash[1]);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    strided_move move = move_broadcast(&node->in[0].shape, &node->out[0].shape);
    return strided_plan(ctx, plan, &move, 1);
}

static void propose(op_draft *draft)
{
    propose_broadcast(draft);
    shape wanted = draft->in[1].shape;
    draft_argument(draft, "shape", wanted.dims, (size_t)wanted.rank);
}

const op_def onnx_expand[] = ONNX_VERSIONS(
    (SINCE(8, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Expand",
    .summary = "Broadcasts the input against a shape; a 1 on either side gives way.",
    .verified = ONNX_VERIFIED, .meaning = "expand", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"input"}, {"shape", TYPE_U, PORT_VALUE}), .outputs = PORTS({"output"}),
    .types[TYPE_U].accepted = ON_I64, .infer = infer, .prepare = prepare, .propose = propose);
