#pragma once

#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/families/leaky.h"

/* PRELU on codes. `negative` is how input scale * alpha scale / output scale is evaluated. */
bool prelu_codes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, ratio_precision positive,
                      ratio_precision negative);

/* For op_def.propose: alpha broadcasts to the input, and mostly lies within ±2. */
void propose_prelu(op_draft *draft);
