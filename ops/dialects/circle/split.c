#include "ops/dialects/tflite/shared/shaping.h"

const op_def circle_split[] = {
    {
        .name = "Split",
        .summary = "Cuts a tensor into equal parts along one axis.",
        .notes = "The axis comes first among the inputs.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "split_evenly",
        .inputs = PORTS({"axis", TYPE_U, PORT_VALUE}, {"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_VARIADIC | PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .types[TYPE_U].accepted = ON_I32,
        .attrs = ATTRS(split_options, {ATTR(split_options, num_splits, ATTR_INT), .min = 1,
                                       .max = INT32_MAX, .doc = "The number of outputs."}),
        .count_outputs = tflite_count_splits,
        .infer = tflite_infer_split,
        .prepare = tflite_prepare_split,
        .propose = tflite_propose_split,
    },
    {0},
};
