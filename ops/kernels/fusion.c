#include "ops/kernels/fusion.h"

#define RELU(s) ((s) > 0 ? (s) : 0)
#define RELU6(s) (RELU(s) < 6 ? RELU(s) : 6)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and an operator */
#define FUSED(suffix, T, Wrap, name, sign)                                                         \
    BINARY_ROW(name##_##suffix, NO_ARGS, T, T, (Wrap)x sign(Wrap) y)                               \
    BINARY_ROW(name##_relu_##suffix, NO_ARGS, T, T, RELU((T)((Wrap)x sign(Wrap) y)))               \
    BINARY_ROW(name##_relu6_##suffix, NO_ARGS, T, T, RELU6((T)((Wrap)x sign(Wrap) y)))
/* NOLINTEND(bugprone-macro-parentheses) */

EACH_FLOAT(FUSED, add, +)
EACH_INTEGER(FUSED, add, +)

const fused_kernels ISA_NAME(fused_add) = {
    .plain = {{FLOAT_ROWS(add), INTEGER_ROWS(add)}},
    .relu = {{FLOAT_ROWS(add_relu), INTEGER_ROWS(add_relu)}},
    .relu6 = {{FLOAT_ROWS(add_relu6), INTEGER_ROWS(add_relu6)}},
};
