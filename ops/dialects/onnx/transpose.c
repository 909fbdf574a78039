#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int_list perm;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    return onnx_check_narrow(ctx, node) && infer_transpose(ctx, node);
}

static void propose(op_draft *draft)
{
    if (draft->is_example || !rng_one_in(draft->rng, 6))
        propose_transpose(draft);
}

const op_def onnx_transpose[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL), SINCE(21, ON_ALL | ON_NARROW)), .name = "Transpose",
    .summary = "Axis i of the output is axis perm[i] of the input.", .verified = ONNX_VERIFIED,
    .meaning = "transpose", .types[TYPE_T] = {ON_COMPOUND}, .inputs = PORTS({"data"}),
    .outputs = PORTS({"transposed"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, perm, ATTR_INTS), .optional = true, .max = MAX_RANK - 1,
                           .doc = "Reverses the axes if left out."}),
    .infer = infer, .prepare = prepare_transpose, .propose = propose);
