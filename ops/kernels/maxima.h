/* The maxima of whole windows, over an input that is padded already. */
#pragma once

#include "ops/core/dtype.h"
#include "ops/kernels/per_isa.h"

/* The kernel works in whole vectors. It may write this many bytes past its last output, and read
 * twice as many past its last input. */
enum { MAXIMA_SLACK = 64 };

/* Output [line][group][i] is the greatest, over the taps, of
 * in[line * line_step + group * group_step + i * step + tap_starts[tap]]. Of equals it is the
 * first, and NaN is passed over. */
typedef struct {
    void *out;
    const void *in;
    size_t lines, line_step, groups, group_step, count;
    size_t step; /* 1, or 2 for FP32 */
    const size_t *tap_starts;
    size_t taps;
} maxima_span;

typedef struct {
    void (*on[DT_COUNT])(const maxima_span *span);
} maxima_kernels;

DECLARE_KERNEL(maxima_kernels, maxima);
