#include "ops/dialects/tflite/shared/hashtable.h"

typedef struct {
    int64_t table_id;
    int key_dtype, value_dtype;
} attrs;

/* The schema's TensorType. */
static const char *const type_names[] = {"", "", "", "", "INT64", "STRING", NULL};

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = (shape){1, {1}};
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    size_t handle;
    if (!declare_hashtable(ctx, ((const attrs *)node->attrs)->table_id, &handle))
        return false;
    *(int32_t *)node->out[0].data = (int32_t)handle;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def tflite_hashtable[] = {
    {
        .name = "HASHTABLE",
        .summary = "The handle of the hash table of that number, in whichever subgraph.",
        .notes = "A handle is an INT32. A table gets its datatypes from HASHTABLE_IMPORT, and "
                 "lasts for one request.",
        .verified = TFLITE_RUN,
        .meaning = "table_handle",
        .traits = OP_USES_SESSION,
        .outputs = PORTS({"resource_handle"}),
        .types[TYPE_T] = {ON_I32},
        .attrs = ATTRS(attrs, {ATTR(attrs, table_id, ATTR_INT)},
                       {ATTR(attrs, key_dtype, ATTR_ENUM), .names = type_names},
                       {ATTR(attrs, value_dtype, ATTR_ENUM), .names = type_names}),
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
