#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

MINDSPORE_PREPARE(squared_difference)

const op_def mindspore_squared_difference[] = {
    {
        .name = "SquaredDifference",
        .summary = "(x - y)^2, with broadcasting.",
        .notes = "Integers wrap. FP16 is computed in FP32 and rounded at the end.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "squared_difference",
        MINDSPORE_BINARY(MINDSPORE_NUMERIC),
        .propose = propose_broadcast,
        .prepare = prepare,
    },
    {0},
};
