#include "ops/dialects/tflite/shared/hashtable.h"

#include "ops/dialects/tflite/shared/resources.h"

enum { KEYS, SLOTS, VALUES, PARTS };

static const char *const kinds[PARTS] = {"hash table's keys", "hash table's slots",
                                         "hash table's values"};

bool declare_hashtable(op_ctx *ctx, int64_t id, size_t *handle)
{
    size_t unused;
    return declare_resource(ctx, kinds[KEYS], (uint64_t)id, handle) &&
           declare_resource(ctx, kinds[SLOTS], (uint64_t)id, &unused) &&
           declare_resource(ctx, kinds[VALUES], (uint64_t)id, &unused);
}

static bool refuse_handle(op_ctx *ctx, const op_node *node)
{
    return fail(ctx, ERR_MODEL, "/model", "%s is the handle of no hash table", node->in->name);
}

/* NULL on failure. */
static op_variable *find_parts(op_ctx *ctx, const op_node *node)
{
    op_variable *first = session_variable(ctx, node->in);
    const op_variable *end = ctx->session->variables + ctx->session->variable_count;
    if (first && first->container == kinds[KEYS] && end - first >= PARTS)
        return first;
    refuse_handle(ctx, node);
    return NULL;
}

bool read_hashtable(op_ctx *ctx, const op_node *node, hashtable *table)
{
    const op_variable *parts = find_parts(ctx, node);
    if (!parts)
        return false;
    *table = (hashtable){{parts[KEYS].value.tensor, parts[SLOTS].value.tensor},
                         parts[VALUES].value.tensor};
    const tensor *keys = &table->index.keys;
    const bool is_whole = dtype_in(keys->dtype, TABLE_TYPES) &&
                          table->index.slots.dtype == DT_I64 &&
                          tensor_count(keys) == tensor_count(&table->values);
    return is_whole || !tensor_is_present(keys) || refuse_handle(ctx, node);
}

bool write_hashtable(op_ctx *ctx, const op_node *node, const hashtable *table)
{
    op_variable *parts = find_parts(ctx, node);
    return parts && session_assign(ctx, &parts[KEYS], &table->index.keys) &&
           session_assign(ctx, &parts[SLOTS], &table->index.slots) &&
           session_assign(ctx, &parts[VALUES], &table->values);
}

bool require_table_types(op_ctx *ctx, const tensor *keys, const tensor *values)
{
    return keys->dtype != values->dtype ||
           fail_datatype(ctx, values, "%s and %s are both %s; give one BYTES and the other INT64",
                         keys->name, values->name, dtype_name(keys->dtype));
}
