#include "ops/dialects/tflite/shared/hashtable.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return require_table_types(ctx, &node->in[1], &node->in[2]) &&
           require_shape(ctx, &node->in[2], &node->in[1].shape, "as keys has");
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    hashtable table;
    if (!read_hashtable(ctx, node, &table))
        return false;
    if (tensor_is_present(&table.index.keys))
        return true;
    table.values = node->in[2];
    return key_index_build(ctx, &node->in[1], &table.index) && write_hashtable(ctx, node, &table);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def tflite_hashtable_import[] = {
    {
        .name = "HASHTABLE_IMPORT",
        .summary = "Fills a hash table, unless it has been filled before.",
        .notes = "Of equal keys, the first counts.",
        .verified = TFLITE_RUN,
        .meaning = "table_import",
        .traits = OP_USES_SESSION | OP_HAS_EFFECTS,
        .inputs = PORTS({"resource_handle"}, {"keys", TYPE_U}, {"values", TYPE_V}),
        .types = {[TYPE_T] = {ON_I32}, [TYPE_U] = {TABLE_TYPES}, [TYPE_V] = {TABLE_TYPES}},
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
