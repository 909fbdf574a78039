#include "ops/dialects/tflite/shared/plain.h"

const op_def circle_relu_0_to_1[] = {
    {
        .name = "Relu0To1",
        .summary = "x clamped to [0, 1].",
        .notes = "NaN passes. Codes are rescaled to the output's scale, then clamped.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "relu_0_to_1",
        UNARY_OPERATOR,
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .quantized = ON_U8},
        .rescales = true,
        .prepare = tflite_prepare_relu_0_to_1,
    },
    {0},
};
