#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/transcendental.h"

PREPARE_KERNEL(logarithm)

const op_def mindspore_log[] = {
    {
        .name = "Log",
        .summary = "The natural logarithm of x.",
        .notes = "Zero gives -Infinity and a negative x gives NaN. Known defect, not followed: on "
                 "x86-64, Lite's vector loop gives finite numbers for zero, infinity and NaN, and "
                 "mistakes subnormals.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "log",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .tolerance = WITHIN_ULPS(2),
        .propose = mindspore_propose_positive,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
