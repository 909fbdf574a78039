/* What the format readers share. Each fills the tensors, nodes, inputs and outputs with indexes
 * that are in range; graph_read then checks the rest. */
#pragma once

#include "ops/graph/graph.h"

#define fail_model(ctx, ...) fail(ctx, ERR_MODEL, "/model", __VA_ARGS__)

bool read_tflite(op_ctx *ctx, const void *bytes, size_t size, bool is_circle, graph *g);
bool read_onnx(op_ctx *ctx, const void *bytes, size_t size, const external_data *external,
               graph *g);

/* Names the node's operator, and finds it or else records that opserve lacks it. */
bool set_operator(op_ctx *ctx, graph_node *node, const char *dialect, const char *name);

/* The first problem stays. `text` is copied. */
bool set_problem(op_ctx *ctx, graph_node *node, error_code code, const char *text);

/* Gives a constant its values, which must be as many as its shape takes. */
bool set_constant(op_ctx *ctx, tensor *t, const void *bytes, size_t size);

/* Makes an error about a tensor name the first node that reads it, and is false. */
bool blame_first_reader(op_ctx *ctx, const graph *g, size_t tensor_index);

/* A printable copy of a name from a file. */
char *copy_name(op_ctx *ctx, const char *text, size_t size);

/* Sorts g->by_name. */
bool index_names(op_ctx *ctx, graph *g);
