#include "ops/dialects/onnx/shared/containers.h"

static bool find_item(op_ctx *ctx, const op_node *node, tensor *item)
{
    size_t index;
    if (!sequence_index(ctx, &node->in[1], container_count(&node->in[0]), false, &index))
        return false;
    *item = container_item(&node->in[0], index);
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    tensor item;
    const bool is_known = node->in[0].data && node->in[1].data;
    if (is_known && !find_item(ctx, node, &item))
        return false;
    infer_held(node, &node->in[0], is_known ? &item : NULL);
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    tensor item;
    return find_item(ctx, node, &item) && copy_to_output(ctx, node, &item);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft_container(draft, &draft->in[0], draft->out[0].dtype, 1);
    draft_position(draft, &draft->in[0], &draft->in[1]);
}

const op_def onnx_sequence_at[] = {
    {
        .name = "SequenceAt",
        .since = 11,
        .types[TYPE_T] = {ON_SEQUENCE},
        .summary = "The item at a position, which counts from the end if it is negative.",
        .verified = ONNX_RUNTIME_RUN,
        .meaning = "sequence_at",
        .traits = OP_SIZES_OUTPUTS,
        .inputs = PORTS({"input_sequence"}, {"position", TYPE_U}),
        .outputs = PORTS({"tensor", TYPE_V}),
        .types[TYPE_U] = {ON_I32 | ON_I64},
        .types[TYPE_V] = {ONNX_TENSORS | ON_COMPOUND},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0}};
