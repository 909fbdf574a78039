#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(is_equal)

const op_def mindspore_equal[] = {
    {
        .name = "Equal",
        .summary = "Whether x == y, with broadcasting.",
        .notes = "A NaN on either side gives false, and -0 equals +0.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "equal",
        MINDSPORE_COMPARISON(MINDSPORE_NUMERIC | ON_BOOL),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
