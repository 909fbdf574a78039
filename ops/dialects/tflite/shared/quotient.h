#pragma once

#include "ops/dialects/tflite/shared/elementwise.h"

/* DIV on any datatype. Codes are multiplied by a fixed-point reciprocal, then by the ratio
 * scale1 / (scale2 * output scale). Running it refuses a zero divisor that is no float. */
bool quotient_plan(op_ctx *ctx, const op_node *node, op_plan *plan, ratio_precision native);

/* For op_def.propose. */
void propose_quotient(op_draft *draft);
