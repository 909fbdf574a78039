#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(cosine)

const op_def mindspore_cos[] = {
    {
        .name = "Cos",
        .summary = "The cosine of x, in radians.",
        .notes = "Known defect, not followed: on x86-64, Lite's vector loop reduces x in FP32, so "
                 "its error grows with x until the result leaves [-1, 1].",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "cos",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .tolerance = WITHIN_ULPS(2),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
