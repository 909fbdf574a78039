/* (|x|^p + |y|^p + ...)^(1 / p), in FP64. */
#pragma once

#include "ops/kernels/math64.h"

#define LP_ATTR(owner)                                                                             \
    {                                                                                              \
        ATTR(owner, p, ATTR_INT), .fallback = "2", .min = 1, .max = INT32_MAX, .samples = "2|1|3", \
                                  .doc = "The power."                                              \
    }

static inline double lp_term(double x, int64_t p)
{
    return p == 1 ? fabs(x) : p == 2 ? x * x : pow_f64(fabs(x), (double)p);
}

static inline double lp_root(double sum, int64_t p)
{
    return p == 1 ? sum : p == 2 ? sqrt(sum) : pow_f64(sum, 1 / (double)p);
}
