/* The numbers that the .tflite schema gives to operators and their options. .circle shares them. */
#pragma once

#include "ops/graph/flatbuffer.h"
#include "ops/graph/graph.h"

/* NULL for a code that is newer than this table. Circle's own operators have negative codes. */
const char *tflite_operator_name(int64_t code);

/* Turns an operator's options, whose table is of the union's type `tag`, into its attributes. */
bool read_tflite_options(op_ctx *ctx, int64_t tag, fb_table options, graph_node *node);
