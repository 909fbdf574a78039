#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/logic.h"

PREPARE_KERNEL(is_not_equal)

const op_def mindspore_not_equal[] = {
    {
        .name = "NotEqual",
        .summary = "Whether x != y, with broadcasting.",
        .notes = "A NaN on either side gives true, and -0 equals +0.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "not_equal",
        MINDSPORE_COMPARISON(MINDSPORE_NUMERIC | ON_BOOL),
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
