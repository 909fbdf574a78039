#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int64_t start, end;
} attrs;

static int clamp_axis(int64_t axis, int rank)
{
    axis += axis < 0 ? rank : 0;
    return axis < 0 ? 0 : axis > rank ? rank : (int)axis;
}

static int first_axis(const op_node *node)
{
    int64_t start = node->def->attrs ? ((const attrs *)node->attrs)->start : 0;
    return clamp_axis(start, node->in[0].shape.rank);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    int rank = node->in[0].shape.rank;
    int end =
        node_has_attr(node, "end") ? clamp_axis(((const attrs *)node->attrs)->end, rank) : rank;
    int count = end > first_axis(node) ? end - first_axis(node) : 0;
    node->out[0].shape = (shape){1, {rank == RANK_UNKNOWN ? SIZE_UNKNOWN : count}};
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *out = &node->out[0];
    strided_move move = move_whole(&out->shape);
    move.constant = ctx_copy(ctx, node->in[0].shape.dims + first_axis(node), tensor_bytes(out));
    return move.constant && strided_plan(ctx, plan, &move, 1);
}

const op_def onnx_shape[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL),
     SINCE(15, ON_ALL,
           .attrs = ATTRS(attrs,
                          {ATTR(attrs, start, ATTR_INT), .fallback = "0", .samples = "0|1|-2|-9|7",
                           .doc = "The first axis; clamped."},
                          {ATTR(attrs, end, ATTR_INT), .optional = true, .samples = "2|9|-1|3|0",
                           .doc = "The axis after the last; clamped."}))),
    .name = "Shape", .summary = "The input's sizes, as a list.", .verified = ONNX_VERIFIED,
    .meaning = "shape", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"data", TYPE_T, PORT_SHAPE_ONLY}), .outputs = PORTS({"shape", TYPE_U}),
    .types[TYPE_U].accepted = ON_I64, .infer = infer, .prepare = prepare);
