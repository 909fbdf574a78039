#include "ops/dialects/tflite/shared/random.h"

const op_def tflite_random_standard_normal[] = {
    {
        .name = "RANDOM_STANDARD_NORMAL",
        .summary = "Normally distributed numbers, with mean 0 and variance 1.",
        .notes = RANDOM_NOTES,
        .verified = TFLITE_RUN,
        .meaning = "philox_normal",
        .traits = OP_IS_RANDOM,
        .inputs = PORTS({"shape", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}},
        .attrs = tflite_random_attrs,
        .attrs_size = sizeof(random_options),
        .variant = NORMAL_NUMBERS,
        .tolerance = WITHIN_ULPS(4),
        .infer = infer_random_fill,
        .prepare = prepare_random_fill,
        .propose = propose_random_fill,
    },
    {0},
};
