/* The first and last steps of a quantized formula: from a stored code, and back to one. */
#pragma once

#include "ops/core/schema.h"

/* code - zero_point. `label` starts the names of the steps in the trace. */
int32_t code_centred(int32_t code, int32_t zero_point, const char *label, op_trace *trace);

typedef struct {
    int32_t zero_point;
    int32_t min, max; /* the datatype's range; narrow it for a fused activation */
    dtype dtype;
    bool wraps; /* as arithmetic_wraps says */
} code_range;

/* For the node's first output, which is quantized per tensor. */
code_range output_range(const op_node *node);

/* Adds the zero point and clamps. */
int32_t code_from(const code_range *range, int32_t value, op_trace *trace);
