#include "ops/dialects/tflite/shared/layout.h"

const op_def circle_pad[] = {
    {
        .name = "Pad",
        TFLITE_PAD,
        TFLITE_MOVES(ON_F32 | TFLITE_BYTES),
        .types[TYPE_U].accepted = ON_I32,
        .verified = CIRCLE_STAND_IN_RUN,
    },
    {0},
};
