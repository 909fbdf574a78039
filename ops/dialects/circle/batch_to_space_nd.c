#include "ops/dialects/tflite/shared/space.h"

const op_def circle_batch_to_space_nd[] = {
    {
        .name = "BatchToSpaceND",
        .summary = "Interleaves images of the batch into larger ones, and crops those.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "batch_to_space",
        .inputs =
            PORTS({"input", TYPE_T, 0, "[batch, one or two spatial axes, channels]."},
                  {"block_shape", TYPE_U, PORT_VALUE},
                  {"crops", TYPE_U, PORT_VALUE, "The widths before and after each spatial axis."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .types[TYPE_U].accepted = ON_I32,
        .infer = tflite_infer_batch_to_space,
        .prepare = tflite_prepare_batch_to_space,
        .propose = tflite_propose_batch_to_space,
    },
    {0},
};
