/* Hash tables. Each is three variables in a row, and its handle is the number of the first. */
#pragma once

#include "ops/dialects/tflite/shared/moves.h"
#include "ops/families/key_index.h"

enum { TABLE_TYPES = ON_I64 | ON_BYTES };

typedef struct {
    key_index index; /* its tensors are not present until the table is filled */
    tensor values;
} hashtable;

bool declare_hashtable(op_ctx *ctx, int64_t id, size_t *handle);

/* The table whose handle is the node's first input. */
bool read_hashtable(op_ctx *ctx, const op_node *node, hashtable *table);
bool write_hashtable(op_ctx *ctx, const op_node *node, const hashtable *table);

/* Refuses keys and values of one datatype: the runtimes map strings to INT64, or the reverse. */
bool require_table_types(op_ctx *ctx, const tensor *keys, const tensor *values);
