#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(sine)

const op_def mindspore_sin[] = {
    {
        .name = "Sin",
        .summary = "The sine of x, in radians.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "sin",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .tolerance = WITHIN_ULPS(2),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
