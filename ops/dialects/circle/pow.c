#include "ops/dialects/tflite/shared/plain.h"

const op_def circle_pow[] = {
    {
        .name = "Pow",
        .summary = "input1 to the power of input2, with broadcasting.",
        .notes = "INT32 is computed in FP64, and an overflow gives the lowest value. opserve "
                 "refuses a negative integer exponent. Unlike in tflite.POW, one whole exponent "
                 "is no special case.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "pow",
        BINARY_OPERATOR,
        .types[TYPE_T].accepted = ON_F32 | ON_I32,
        .tolerance = WITHIN_ULPS(2),
        .prepare = tflite_power_plan,
        .propose = tflite_propose_pow,
    },
    {0},
};
