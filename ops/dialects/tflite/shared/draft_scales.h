/* For op_def.propose: scales under which a result neither saturates nor vanishes. */
#pragma once

#include "ops/core/draft.h"

/* Multiplies a quantized output's scale by a power of two, so that it spans about ±`reach`. */
void draft_output_reach(op_draft *draft, double reach);

/* Half of what a quantized tensor's codes span, in real units; otherwise 0. */
double half_span(const tensor *t);

/* For op_def.propose: shapes that broadcast, and an output scale that fits a product. */
void propose_product(op_draft *draft);

/* Gives quantized `t` a scale for each index of `axis`, each near the one that it had. */
void draft_scales_along(op_draft *draft, tensor *t, int axis);

/* Does that now and then, on any axis. */
void draft_channel_scales(op_draft *draft, tensor *t);
