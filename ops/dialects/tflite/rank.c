#include "ops/dialects/tflite/shared/moves.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape.rank = 0;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return integers_plan(ctx, node, plan, &(int64_t){node->in[0].shape.rank});
}

const op_def tflite_rank[] = {
    {
        .name = "RANK",
        .summary = "How many axes the input has.",
        .verified = TFLITE_RUN,
        .meaning = "rank",
        .inputs = PORTS({"input", TYPE_T, PORT_SHAPE_ONLY | PORT_IGNORES_QUANTIZATION}),
        .outputs = PORTS({"output", TYPE_U}),
        .types[TYPE_T].accepted = ON_ALL | ON_COMPOUND,
        .types[TYPE_U].accepted = ON_I32,
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
