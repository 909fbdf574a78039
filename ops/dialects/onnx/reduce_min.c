#include "ops/dialects/onnx/shared/reduce.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_reduce_plan(ctx, node, plan, TALLY_MIN, false);
}

const op_def onnx_reduce_min[] = ONNX_VERSIONS(
    ONNX_EXTREME_VERSIONS, .name = "ReduceMin", .summary = "The minimum along some axes.",
    ONNX_REDUCE,
    .notes = "Any NaN gives NaN, as in NumPy; in onnxruntime that depends on its position. The "
             "minimum of nothing is Infinity, or the datatype's highest value.",
    .meaning = "reduce_min", .infer = onnx_infer_reduce, .prepare = prepare);
