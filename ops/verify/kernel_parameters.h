/* The integers that a kernel library, such as CMSIS-NN, takes for a node of TFLite or ONE, and that
 * a runtime would work out when it prepares the node. docs/suites.md lists them. */
#pragma once

#include "ops/runtime/node.h"

enum { MOST_KERNEL_PARAMETERS = 32 };

typedef struct {
    const char *name;
    size_t count;
    int32_t *values;
} kernel_parameter;

typedef struct {
    kernel_parameter items[MOST_KERNEL_PARAMETERS];
    size_t count;
} kernel_parameters;

/* `node` has run. Multipliers and shifts are those of its arithmetic, and one that rescales in
 * floats has none. A node of another dialect has no parameters. */
bool find_kernel_parameters(op_ctx *ctx, const op_node *node, kernel_parameters *found);
