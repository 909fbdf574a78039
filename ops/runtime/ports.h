/* The checks that an operator's ports and type rules imply. */
#pragma once

#include "ops/core/schema.h"

/* Copies the call's inputs into the node, one entry for each port, and names them. */
bool bind_inputs(op_ctx *ctx, const op_call *call, op_node *node);
bool check_input_types(op_ctx *ctx, const op_node *node);

/* Before `infer`: gives the outputs their names and the datatypes that are known. */
bool bind_outputs(op_ctx *ctx, const op_call *call, op_node *node);

/* After it: holds them against what the call declared, and settles their quantization. */
bool check_outputs(op_ctx *ctx, const op_call *call, op_node *node);
