#include "ops/dialects/tflite/shared/shaping.h"

typedef struct {
    int out_type;
} attrs;

bool tflite_infer_shape(op_ctx *ctx, op_node *node)
{
    tensor *out = &node->out[0];
    const int rank = node->in[0].shape.rank;
    out->dtype = index_datatype(node, "out_type", out, DT_I32);
    out->shape = (shape){1, {rank == RANK_UNKNOWN ? SIZE_UNKNOWN : rank}};
    return true;
}

bool tflite_prepare_shape(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return integers_plan(ctx, node, plan, node->in[0].shape.dims);
}

void tflite_propose_shape(op_draft *draft)
{
    draft_index_datatype(draft, "out_type", &draft->out[0]);
}

const op_def tflite_shape[] = {
    {
        .name = "SHAPE",
        .summary = "The input's sizes, as a list.",
        .verified = TFLITE_RUN,
        .meaning = "shape",
        .inputs = PORTS({"input", TYPE_T, PORT_SHAPE_ONLY | PORT_IGNORES_QUANTIZATION}),
        .outputs = PORTS({"output", TYPE_U}),
        .types[TYPE_T].accepted = ON_ALL | ON_COMPOUND,
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .attrs = ATTRS(attrs, {ATTR(attrs, out_type, ATTR_ENUM), .names = index_datatype_names,
                               .optional = true,
                               .doc = "If left out, the declared output's, or else INT32."}),
        .infer = tflite_infer_shape,
        .prepare = tflite_prepare_shape,
        .propose = tflite_propose_shape,
    },
    {0},
};
