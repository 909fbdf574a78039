/* ONE's recurrent kernels are TensorFlow Lite's, but they start every run from a state of zeros. */
#pragma once

#include "ops/core/schema.h"

#define ZERO_STATE_NOTES "The state is read as zeros on every run, whatever it holds. "

/* For a node_restater: makes `node` one of `def`, with zeros in its states. */
bool restate_from_zeros(op_ctx *ctx, op_node *node, const op_def *def);
