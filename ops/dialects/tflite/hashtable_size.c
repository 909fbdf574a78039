#include "ops/dialects/tflite/shared/hashtable.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = (shape){1, {1}};
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    hashtable table;
    if (!read_hashtable(ctx, node, &table))
        return false;
    const bool is_filled = tensor_is_present(&table.index.keys);
    *(int64_t *)node->out[0].data = is_filled ? (int64_t)key_index_size(&table.index) : 0;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def tflite_hashtable_size[] = {
    {
        .name = "HASHTABLE_SIZE",
        .summary = "How many keys a hash table has.",
        .verified = TFLITE_RUN,
        .meaning = "table_size",
        .traits = OP_USES_SESSION,
        .inputs = PORTS({"resource_handle"}),
        .outputs = PORTS({"size", TYPE_U}),
        .types = {[TYPE_T] = {ON_I32}, [TYPE_U] = {ON_I64}},
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
