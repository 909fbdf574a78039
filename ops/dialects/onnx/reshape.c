#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    bool allowzero;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    int_argument sizes = argument_named(node, "shape");
    bool allows_zero = node->def->attrs && ((const attrs *)node->attrs)->allowzero;
    return onnx_check_narrow(ctx, node) && infer_reshape(ctx, node, &sizes, !allows_zero);
}

static void propose(op_draft *draft)
{
    int64_t sizes[MAX_RANK];
    size_t rank = draft_reshape(draft, sizes);
    if (draft->in[0].shape.rank > 0 && sizes[0] == draft->in[0].shape.dims[0]) {
        sizes[0] = 0;
        draft_unset(draft, "allowzero");
    }
    draft_argument(draft, "shape", sizes, rank);
}

#define ALLOWZERO                                                                                  \
    ATTRS(attrs, {ATTR(attrs, allowzero, ATTR_BOOL), .fallback = "0",                              \
                  .doc = "A 0 in shape is a size, not a copy of the input's."})

const op_def onnx_reshape[] = ONNX_VERSIONS(
    (SINCE(5, ONNX_TENSORS), SINCE(13, ON_ALL), SINCE(14, ON_ALL, .attrs = ALLOWZERO),
     SINCE(19, ON_ALL | ON_NARROW, .attrs = ALLOWZERO)),
    .name = "Reshape", .summary = "The same elements in the same order, under another shape.",
    .notes = "In shape, -1 stands for whatever is left, and 0 for the input's size on that axis.",
    .verified = ONNX_VERIFIED, .meaning = "reshape", .types[TYPE_T] = {ON_COMPOUND},
    .inputs = PORTS({"data"}, {"shape", TYPE_U, PORT_VALUE}), .outputs = PORTS({"reshaped"}),
    .types[TYPE_U].accepted = ON_I64, .infer = infer, .prepare = prepare_plain_copy,
    .propose = propose);
