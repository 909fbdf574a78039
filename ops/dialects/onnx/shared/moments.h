/* For the normalizations that work out each element by itself. */
#pragma once

#include "ops/families/axes.h"
#include "ops/families/points.h"
#include "ops/kernels/normalize.h"

/* The mean and variance over `axes`, for each position on the other axes. NULL on failure. */
const moments *moments_over(op_ctx *ctx, const tensor *t, axis_set axes);

/* (x - mean) / deviation. Its magnitude allows for a variance found as E(x^2) - E(x)^2. */
real_sum standardized(double x, moments m, double deviation);
