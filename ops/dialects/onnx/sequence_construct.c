#include "ops/dialects/onnx/shared/containers.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_container(ctx, node, DT_SEQUENCE, (held_type){node->in[0].dtype});
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    return container_make(ctx, &node->out[0], node->in, node->input_count, false);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def onnx_sequence_construct[] = {
    {
        .name = "SequenceConstruct",
        .since = 11,
        .types[TYPE_T] = {ONNX_TENSORS | ON_COMPOUND},
        .summary = "A sequence of the inputs, whose shapes may differ.",
        .verified = ONNX_RUNTIME_RUN,
        .meaning = "sequence_construct",
        .traits = OP_SIZES_OUTPUTS,
        .inputs = PORTS({"inputs", TYPE_T, PORT_VARIADIC}),
        .outputs = PORTS({"output_sequence", TYPE_U}),
        .types[TYPE_U] = {ON_SEQUENCE},
        .infer = infer,
        .prepare = prepare,
    },
    {0}};
