#include "ops/dialects/tflite/shared/shaping.h"

const op_def circle_slice[] = {
    {
        .name = "Slice",
        .summary = "Takes size[i] positions from begin[i] on, along each axis i.",
        .notes = "A size of -1 goes on to the end.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "slice_by_size",
        .inputs = PORTS({"input"}, {"begin", TYPE_U, PORT_VALUE}, {"size", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES, .may_be_quantized = TFLITE_BYTES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .infer = tflite_infer_box,
        .prepare = tflite_prepare_box,
        .propose = tflite_propose_box,
    },
    {0},
};
