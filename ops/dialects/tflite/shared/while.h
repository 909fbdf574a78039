#pragma once

#include "ops/core/schema.h"

typedef struct {
    int64_t cond_subgraph_index, body_subgraph_index;
} while_options;

bool tflite_infer_while(op_ctx *ctx, op_node *node);

/* A WHILE whose values all change at once after a turn, as the model's author meant. */
bool prepare_simultaneous_while(op_ctx *ctx, const op_node *node, op_plan *plan);
