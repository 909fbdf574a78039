#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(error_function)

const op_def mindspore_erf[] = {
    {
        .name = "Erf",
        .summary = "The error function of x.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "erf",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .tolerance = WITHIN_ULPS(2),
        .prepare = prepare,
    },
    {0},
};
