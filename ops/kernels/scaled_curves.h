/* Float activations for the gates of recurrent layers and gated units; alpha and beta are
 * real_args'. */
#pragma once

#include "ops/kernels/row.h"

DECLARE_KERNEL(row_kernel, positive_part); /* 0 where x < 0, else x */
DECLARE_KERNEL(row_kernel, affine_curve);  /* alpha * x + beta */
DECLARE_KERNEL(row_kernel, scaled_tanh);   /* alpha * tanh(beta * x) */
DECLARE_KERNEL(row_kernel, scaled_swish);  /* x * sigmoid(alpha * x) */
