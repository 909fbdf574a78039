#include "ops/dialects/onnx/shared/integer_layer.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_integer_matmul(ctx, node, SUMS_ONLY);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return prepare_integer_matmul(ctx, node, plan, SUMS_ONLY);
}

static void propose(op_draft *draft)
{
    propose_integer_matmul(draft, SUMS_ONLY);
}

const op_def onnx_mat_mul_integer[] = ONNX_VERSIONS(
    (SINCE(10, ONNX_BYTES)), .name = "MatMulInteger",
    .summary = "Matrix product of bytes less their zero points, giving INT32 sums.",
    .notes = SUMS_ONLY_NOTES, .meaning = "matmul_integer",
    .inputs = PORTS({"A"}, {"B", TYPE_U}, {"a_zero_point", TYPE_T, PORT_OPTIONAL | PORT_VALUE},
                    {"b_zero_point", TYPE_U, PORT_OPTIONAL | PORT_VALUE}),
    .outputs = PORTS({"Y", TYPE_V}), .types[TYPE_U].accepted = ONNX_BYTES,
    .types[TYPE_V].accepted = ON_I32, .verified = ONNX_VERIFIED, .infer = infer, .prepare = prepare,
    .propose = propose);
