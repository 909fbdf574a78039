/* A node's attributes as the options of a .tflite or .circle Operator. */
#pragma once

#include "ops/graph/tflite/schema.h"
#include "ops/graph/write/flat_tree.h"
#include "ops/runtime/node.h"

/* NULL for a custom operator. */
const builtin_operator *builtin_of(const op_entry *op);

/* Adds the options to `table`, which is the node's Operator. */
bool write_tflite_options(op_ctx *ctx, const op_entry *op, const op_node *node, flat_object *table);
