/* Float activations; alpha, beta and gamma are those of real_args. The smooth ones keep their
 * relative accuracy in the tails (see docs/accuracy.md). NaN gives NaN unless a line says
 * otherwise. Those of the form x * gate(x) give NaN at -Infinity, as their formulas do. For ReLU
 * and its bounded forms see `clamp` in arithmetic.h. */
#pragma once

#include "ops/kernels/row.h"

DECLARE_KERNEL(row_kernel, sigmoid);
DECLARE_KERNEL(row_kernel, swish);     /* x * sigmoid(x) */
DECLARE_KERNEL(row_kernel, softplus);  /* ln(1 + e^x) */
DECLARE_KERNEL(row_kernel, mish);      /* x * tanh(softplus(x)) */
DECLARE_KERNEL(row_kernel, gelu);      /* x * (1 + erf(x / sqrt 2)) / 2 */
DECLARE_KERNEL(row_kernel, gelu_tanh); /* x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))) / 2 */

DECLARE_KERNEL(row_kernel, elu);  /* alpha * (e^x - 1) where x < 0, else x */
DECLARE_KERNEL(row_kernel, selu); /* gamma * x where x > 0, else gamma * (alpha * (e^x - 1)) */
DECLARE_KERNEL(row_kernel, celu); /* x where x > 0, else alpha * (e^(x / alpha) - 1) */

/* These round after each step as written, so that they can match a framework's bits. */
DECLARE_KERNEL(row_kernel, softsign);           /* x / (1 + |x|) */
DECLARE_KERNEL(row_kernel, thresholded);        /* x where x > alpha, else +0, for NaN too */
DECLARE_KERNEL(row_kernel, hard_sigmoid);       /* alpha * x + beta, clamped to [0, 1] */
DECLARE_KERNEL(row_kernel, hard_swish);         /* x * that */
DECLARE_KERNEL(row_kernel, hard_sigmoid_relu6); /* relu6(x + 3) / 6 */
DECLARE_KERNEL(row_kernel, hard_swish_relu6);   /* (x * relu6(x + 3)) / 6 */
