#pragma once

#include "ops/kernels/row.h"

/* ln(1 + x). The FP64 row exists for FP16 operands, which a detour through FP32 would misround: it
 * is good to 1e-12 for values that FP32 can hold, not to FP64's last bit. */
DECLARE_KERNEL(row_kernel, log_one_plus);
