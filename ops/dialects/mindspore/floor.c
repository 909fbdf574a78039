#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(round_down)

const op_def mindspore_floor[] = {
    {
        .name = "Floor",
        .summary = "The greatest whole number that is not above x.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "floor",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
