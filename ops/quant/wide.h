/* Rescaling the 64-bit sums of INT16 layers. */
#pragma once

#include "ops/quant/rescale.h"

/* TensorFlow Lite rounds such a sum once, ties upward, and keeps 16 bits of the multiplier. The
 * overrides of `arithmetic` replace either choice. */
rescaler wide_rescaler_for(const op_arithmetic *arithmetic, double real);

/* As `rescale`, for any x. */
int32_t rescale_wide(const rescaler *r, int64_t x, const char *label, op_trace *trace);
