#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layer_draft.h"
#include "ops/families/matmul.h"

static const matmul operands = {0, 1};

static bool infer(op_ctx *ctx, op_node *node)
{
    return matmul_infer(ctx, node, &operands, NULL);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    contraction c = matmul_contraction(node, &operands);
    return number_contraction_plan(ctx, node, plan, &c, PLAIN_FLOATS);
}

static void propose(op_draft *draft)
{
    draft_matmul(draft, &operands, 1, MAX_RANK);
    if (dtype_in(draft->in[0].dtype, ON_FLOATS))
        draft_layer_values(draft, &(layer_draft){&draft->in[0], &draft->in[1]});
}

const op_def onnx_mat_mul[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(9, ONNX_WIDE_NUMBERS), SINCE(13, ONNX_WIDE_NUMBERS | ON_BF16)),
    .name = "MatMul", .summary = "Matrix product, as numpy.matmul.",
    .notes = "Integers wrap. " SUM_NOTES, .verified = ONNX_VERIFIED, .meaning = "matmul",
    .inputs = PORTS({"A"}, {"B"}), .outputs = PORTS({"Y"}), .tolerance = SUM_TOLERANCE,
    .infer = infer, .prepare = prepare, .propose = propose);
