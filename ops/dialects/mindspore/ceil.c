#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(round_up)

const op_def mindspore_ceil[] = {
    {
        .name = "Ceil",
        .summary = "The least whole number that is not below x.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "ceil",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
