#include "ops/dialects/tflite/shared/layout.h"

const op_def circle_transpose[] = {
    {
        .name = "Transpose",
        TFLITE_TRANSPOSE,
        TFLITE_MOVES(ON_F32 | ON_U8 | ON_I64),
        .verified = CIRCLE_STAND_IN_RUN,
    },
    {0},
};
