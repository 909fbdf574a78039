#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(square)

const op_def mindspore_square[] = {
    {
        .name = "Square",
        .summary = "x * x.",
        .notes = "Integers wrap.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "square",
        MINDSPORE_UNARY(MINDSPORE_NUMERIC),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
