/* A whole .tflite or .circle file as a tree. */
#pragma once

#include "ops/graph/write/flat_tree.h"

/* NULL if the file is damaged or has a field that opserve does not know, or if memory ran out. The
 * tree points into the file. */
flat_object *read_tflite_tree(op_ctx *ctx, const void *bytes, size_t size, bool is_circle);
