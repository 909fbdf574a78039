#include "ops/kernels/scaled_curves.h"

#include "ops/kernels/math32.h"
#include "ops/kernels/math64.h"

#define CURVES(suffix, T, ...)                                                                     \
    UNARY_ROW(positive_part_##suffix, NO_ARGS, T, T, x < 0 ? 0 : x)                                \
    UNARY_ROW(affine_##suffix, real_args, T, T, (T)args.alpha *x + (T)args.beta)                   \
    UNARY_ROW(scaled_tanh_##suffix, real_args, T, T,                                               \
              (T)args.alpha *tanh_##suffix((T)args.beta *x))                                       \
    UNARY_ROW(scaled_swish_##suffix, real_args, T, T, x *sigmoid_##suffix((T)args.alpha *x))
EACH_FLOAT(CURVES, )

const row_kernel ISA_NAME(positive_part) = {{FLOAT_ROWS(positive_part)}};
const row_kernel ISA_NAME(affine_curve) = {{FLOAT_ROWS(affine)}};
const row_kernel ISA_NAME(scaled_tanh) = {{FLOAT_ROWS(scaled_tanh)}};
const row_kernel ISA_NAME(scaled_swish) = {{FLOAT_ROWS(scaled_swish)}};
