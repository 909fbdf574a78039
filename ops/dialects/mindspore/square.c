#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

MINDSPORE_PREPARE(square)

const op_def mindspore_square[] = {
    {
        .name = "Square",
        .summary = "x * x.",
        .notes = "Integers wrap.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "square",
        MINDSPORE_UNARY(MINDSPORE_NUMERIC),
        .prepare = prepare,
    },
    {0},
};
