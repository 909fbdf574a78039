#include "ops/dialects/tflite/shared/layout.h"

bool tflite_infer_reshape(op_ctx *ctx, op_node *node)
{
    int_argument sizes = argument_named(node, "shape");
    /* The runtime passes over a shape input that is no list. */
    int rank = node->in[1].shape.rank;
    if (!sizes.is_given ||
        (rank != 1 && rank != RANK_UNKNOWN && node_has_attr(node, "new_shape"))) {
        sizes = argument_named(node, "new_shape");
        /* Old converters wrote [0] for a scalar. */
        if (sizes.count == 1 && argument_at(&sizes, 0) == 0)
            sizes.count = 0;
    }
    return infer_reshape(ctx, node, &sizes, false);
}

void tflite_propose_reshape(op_draft *draft)
{
    int64_t sizes[MAX_RANK];
    size_t rank = draft_reshape(draft, sizes);
    /* ONE also takes INT64, but converters write INT32. */
    if (tensor_is_present(&draft->in[1]))
        draft->in[1].dtype = DT_I32;
    draft_argument(draft, tensor_is_present(&draft->in[1]) ? "shape" : "new_shape", sizes, rank);
}

const op_def tflite_reshape[] = {
    {
        .name = "RESHAPE",
        .summary = "The same elements in the same order, under another shape.",
        .meaning = "reshape",
        .inputs = PORTS({"input"}, {"shape", TYPE_U, PORT_VALUE | PORT_OPTIONAL}),
        .attrs =
            ATTRS(reshape_options, {ATTR(reshape_options, new_shape, ATTR_INTS), .optional = true,
                                    .doc = "Serves when the input shape is left out."}),
        .infer = tflite_infer_reshape,
        .prepare = prepare_plain_copy,
        .propose = tflite_propose_reshape,
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_BOOL | ON_INTEGERS | ON_IEEE_FLOATS | ON_COMPOUND,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32,
        .notes = "One size may be -1, for whatever is left. Unlike in onnx.Reshape, 0 is a size. "
                 "Codes are copied, whatever the output's quantization.",
        .verified = TFLITE_RUN,
    },
    {0},
};
