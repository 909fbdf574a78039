/* How the scatters combine an update with what is there. */
#pragma once

#include "ops/dialects/onnx/shared/indexing.h"

/* For add, mul, max and min. It has a row for `type`. */
const row_kernel *scatter_combiner(isa set, int reduction, dtype type);

/* Each element becomes the mean of itself and its updates. */
bool scatter_mean_plan(op_ctx *ctx, op_plan *plan, const scatter_spec *spec);
