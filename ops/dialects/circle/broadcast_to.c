#include "ops/dialects/tflite/shared/shaping.h"

const op_def circle_broadcast_to[] = {
    {
        .name = "BroadcastTo",
        .summary = "Repeats the input's axes of size 1 to reach a shape.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "broadcast_to",
        .inputs = PORTS({"input"}, {"shape", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T].accepted = ON_F32 | ON_BOOL,
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_broadcast_to,
        .prepare = tflite_prepare_broadcast_to,
        .propose = tflite_propose_broadcast_to,
    },
    {0},
};
