/* The rarer circular and hyperbolic functions. FP32 goes through FP64. */
#pragma once

#include "ops/kernels/row.h"

DECLARE_KERNEL(row_kernel, tangent);
DECLARE_KERNEL(row_kernel, arc_sine);
DECLARE_KERNEL(row_kernel, arc_cosine);
DECLARE_KERNEL(row_kernel, arc_tangent);
DECLARE_KERNEL(row_kernel, hyperbolic_sine);
DECLARE_KERNEL(row_kernel, hyperbolic_cosine);
DECLARE_KERNEL(row_kernel, area_sine);
DECLARE_KERNEL(row_kernel, area_cosine);
DECLARE_KERNEL(row_kernel, area_tangent);
