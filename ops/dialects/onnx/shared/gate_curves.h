/* The activations that a recurrent operator's attributes name. */
#pragma once

#include "ops/dialects/onnx/shared/recurrent.h"

enum { MOST_GATE_CURVES = 6 };

typedef struct {
    const row_kernel *kernel;
    real_args args;
} gate_curve;

/* How many a direction has: ONNX calls them f, g and h. */
static inline size_t gate_curve_count(int64_t gates)
{
    return gates == RNN_GATES ? 1 : (size_t)gates - 1;
}

/* Those of the first direction, then those of the second. */
bool read_gate_curves(op_ctx *ctx, const op_node *node, const recurrent_sizes *s,
                      gate_curve curves[MOST_GATE_CURVES]);
