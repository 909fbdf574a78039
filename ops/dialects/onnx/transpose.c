#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int_list perm;
} attrs;

static void propose(op_draft *draft)
{
    if (draft->is_example || !rng_one_in(draft->rng, 6))
        propose_transpose(draft);
}

const op_def onnx_transpose[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Transpose",
    .summary = "Axis i of the output is axis perm[i] of the input.", .verified = ONNX_VERIFIED,
    .meaning = "transpose", .inputs = PORTS({"data"}), .outputs = PORTS({"transposed"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, perm, ATTR_INTS), .optional = true, .max = MAX_RANK - 1,
                           .doc = "Reverses the axes if left out."}),
    .infer = infer_transpose, .prepare = prepare_transpose, .propose = propose);
