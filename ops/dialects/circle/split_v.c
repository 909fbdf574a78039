#include "ops/dialects/tflite/shared/shaping.h"

const op_def circle_split_v[] = {
    {
        .name = "SplitV",
        .summary = "Cuts a tensor into parts of the listed sizes along one axis.",
        .notes = "One size may be -1, for whatever is left. The kernel miscounts that unless it is "
                 "the last size; opserve takes it anywhere.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "split",
        .inputs =
            PORTS({"input"}, {"size_splits", TYPE_V, PORT_VALUE}, {"axis", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_VARIADIC | PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8 | ON_I16, .may_be_quantized = ON_U8 | ON_I16},
        .types[TYPE_U].accepted = ON_I32,
        .types[TYPE_V].accepted = ON_I32,
        .attrs = ATTRS(split_options, {ATTR(split_options, num_splits, ATTR_INT), .min = 1,
                                       .max = INT32_MAX, .doc = "The number of outputs."}),
        .count_outputs = tflite_count_splits,
        .infer = tflite_infer_split_v,
        .prepare = tflite_prepare_split_v,
        .propose = tflite_propose_split_v,
    },
    {0},
};
