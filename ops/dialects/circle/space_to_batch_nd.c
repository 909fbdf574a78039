#include "ops/dialects/tflite/shared/space.h"

const op_def circle_space_to_batch_nd[] = {
    {
        .name = "SpaceToBatchND",
        .summary = "Pads the images, and makes an image of the pixels at each position within a "
                   "block.",
        .notes = "The padding holds zeros, or the output's zero point.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "space_to_batch",
        .inputs = PORTS(
            {"input", TYPE_T, 0, "[batch, one or two spatial axes, channels]."},
            {"block_shape", TYPE_U, PORT_VALUE},
            {"paddings", TYPE_U, PORT_VALUE, "The widths before and after each spatial axis."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .types[TYPE_U].accepted = ON_I32,
        .infer = tflite_infer_space_to_batch,
        .prepare = tflite_prepare_space_to_batch,
        .propose = tflite_propose_space_to_batch,
    },
    {0},
};
