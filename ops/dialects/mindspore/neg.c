#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(negate)

const op_def mindspore_neg[] = {
    {
        .name = "Neg",
        .summary = "-x.",
        .notes = "Integers wrap, unsigned ones too.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "neg",
        MINDSPORE_UNARY(MINDSPORE_NUMERIC),
        .prepare = prepare,
    },
    {0},
};
