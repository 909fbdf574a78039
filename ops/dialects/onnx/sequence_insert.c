#include <string.h>

#include "ops/dialects/onnx/shared/containers.h"

enum { SEQUENCE, ITEM, POSITION };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *item = &node->in[ITEM];
    const dtype held = node->in[SEQUENCE].held.dtype;
    if (held != DT_NONE && held != item->dtype)
        return fail_datatype(ctx, item, "%s is %s, but the sequence holds %s; give that",
                             item->name, dtype_name(item->dtype), dtype_name(held));
    return infer_container(ctx, node, DT_SEQUENCE, (held_type){item->dtype});
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *position = &node->in[POSITION];
    const size_t count = container_count(&node->in[SEQUENCE]);
    size_t index = count;
    if (tensor_is_present(position) && !sequence_index(ctx, position, count, true, &index))
        return false;
    tensor *items = container_items(ctx, &node->in[SEQUENCE]);
    if (!items)
        return false;
    memmove(&items[index + 1], &items[index], (count - index) * sizeof *items);
    items[index] = node->in[ITEM];
    return container_make(ctx, &node->out[0], items, count + 1, false);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft_container(draft, &draft->in[SEQUENCE], draft->in[ITEM].dtype, 0);
    draft_position(draft, &draft->in[SEQUENCE], &draft->in[POSITION]);
}

const op_def onnx_sequence_insert[] = {
    {
        .name = "SequenceInsert",
        .since = 11,
        .types[TYPE_T] = {ON_SEQUENCE},
        .summary = "The sequence with one more item at a position, or else at its end.",
        .notes =
            "The whole sequence is copied, so building one in a loop takes time that grows with "
            "the square of its length.",
        .verified = ONNX_VERIFIED,
        .meaning = "sequence_insert",
        .traits = OP_SIZES_OUTPUTS,
        .inputs =
            PORTS({"input_sequence"}, {"tensor", TYPE_U}, {"position", TYPE_V, PORT_OPTIONAL}),
        .outputs = PORTS({"output_sequence"}),
        .types[TYPE_U] = {ONNX_TENSORS | ON_COMPOUND},
        .types[TYPE_V] = {ON_I32 | ON_I64},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0}};
