#include <string.h>

#include "ops/dialects/tflite/shared/hashtable.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *fallback = &node->in[2];
    node->out[0].shape = node->in[1].shape;
    return require_table_types(ctx, &node->in[1], fallback) &&
           (tensor_count(fallback) > 0 ||
            fail_shape(ctx, fallback, "default_value is empty; give a value"));
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *keys = &node->in[1], *fallback = &node->in[2];
    hashtable table;
    if (!read_hashtable(ctx, node, &table))
        return false;
    if (!tensor_is_present(&table.index.keys))
        return fail(ctx, ERR_MODEL, "/model", "no HASHTABLE_IMPORT has filled the table");
    if (table.index.keys.dtype != keys->dtype || table.values.dtype != fallback->dtype)
        return fail(ctx, ERR_MODEL, "/model", "the table maps %s to %s, not %s to %s",
                    dtype_name(table.index.keys.dtype), dtype_name(table.values.dtype),
                    dtype_name(keys->dtype), dtype_name(fallback->dtype));
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(keys); i < count && keep_going(&pace, 1); i++) {
        const size_t found = key_index_find(&table.index, key_at(keys, i), &pace);
        const uint64_t *value =
            found == SIZE_MAX ? fallback->data : (const uint64_t *)table.values.data + found;
        memcpy((uint64_t *)node->out->data + i, value, sizeof *value);
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def tflite_hashtable_find[] = {
    {
        .name = "HASHTABLE_FIND",
        .summary = "The value of each key in a hash table.",
        .verified = TFLITE_RUN,
        .meaning = "table_find",
        .traits = OP_USES_SESSION,
        .inputs = PORTS({"resource_handle"}, {"keys", TYPE_U},
                        {"default_value", TYPE_V, 0, "Its first element is for a missing key."}),
        .outputs = PORTS({"values", TYPE_V}),
        .types = {[TYPE_T] = {ON_I32}, [TYPE_U] = {TABLE_TYPES}, [TYPE_V] = {TABLE_TYPES}},
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
