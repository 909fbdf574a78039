#include "ops/dialects/tflite/shared/layout.h"

const op_def circle_concatenation[] = {
    {
        .name = "Concatenation",
        TFLITE_CONCATENATION,
        TFLITE_MOVES(ON_F32 | TFLITE_BYTES | ON_I32 | ON_I64),
        .notes = "UINT8 inputs are rescaled to the output as in tflite.CONCATENATION. INT8 inputs "
                 "must be quantized like the output.",
        .verified = CIRCLE_STAND_IN_RUN,
    },
    {0},
};
