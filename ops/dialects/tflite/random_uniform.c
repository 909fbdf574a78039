#include "ops/dialects/tflite/shared/random.h"

const op_def tflite_random_uniform[] = {
    {
        .name = "RANDOM_UNIFORM",
        .summary = "Random numbers from 0 up to 1.",
        .notes = RANDOM_NOTES,
        .verified = TFLITE_RUN,
        .meaning = "philox_uniform",
        .traits = OP_IS_RANDOM,
        .inputs = PORTS({"shape", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}},
        .attrs = tflite_random_attrs,
        .attrs_size = sizeof(random_options),
        .variant = UNIFORM_NUMBERS,
        .infer = infer_random_fill,
        .prepare = prepare_random_fill,
        .propose = propose_random_fill,
    },
    {0},
};
