/* What each format does for write_model. It gets `model` with its format, inputs and outputs, and
 * adds the bytes. */
#pragma once

#include "ops/graph/write/nodes.h"

#define fail_to_state(ctx, ...) fail(ctx, ERR_UNSUPPORTED, "/model", __VA_ARGS__)

/* The tensors of some nodes, each once. */
typedef struct {
    const tensor **items; /* in order of name */
    size_t count;
} tensor_set;

size_t tensor_set_find(const tensor_set *set, const char *name);

/* Whether tensor `index` of these ports is an operator's state. */
bool is_state_port(const port_def *ports, size_t index);

/* False for a custom operator, whose kernel keeps its state to itself. */
bool tflite_lists_state(const op_entry *op);

bool write_tflite_nodes(op_ctx *ctx, const stated_node *nodes, size_t count,
                        const tensor_set *tensors, written_model *model);
bool write_onnx_nodes(op_ctx *ctx, const stated_node *nodes, size_t count,
                      const tensor_set *tensors, written_model *model);
