#include "ops/dialects/tflite/shared/plain.h"

const op_def circle_select[] = {
    {
        .name = "Select",
        .summary = "x where the condition holds, and otherwise y.",
        .notes = "x and y have one shape. The condition has that shape too, or is a scalar, or "
                 "is a list along their first axis.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "select_by_first_axis",
        .inputs = PORTS({"condition", TYPE_U}, {"x"}, {"y"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T].accepted = ON_F32,
        .types[TYPE_U].accepted = ON_BOOL,
        .infer = tflite_infer_select,
        .prepare = tflite_prepare_select,
        .propose = tflite_propose_select,
    },
    {0},
};
