#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

PREPARE_KERNEL(reciprocal_root)

const op_def mindspore_rsqrt[] = {
    {
        .name = "Rsqrt",
        .summary = "1 / sqrt(x), rounded after each step.",
        .notes = "A negative x gives NaN. Known defect, not followed: on x86-64, Lite's vector "
                 "loop returns the processor's 12-bit estimate.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "rsqrt",
        MINDSPORE_UNARY(ON_IEEE_FLOATS),
        .tolerance = WITHIN_ULPS(2),
        .propose = mindspore_propose_positive,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
