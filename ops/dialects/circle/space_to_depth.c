#include "ops/dialects/tflite/shared/space.h"

const op_def circle_space_to_depth[] = {
    {
        .name = "SpaceToDepth",
        .summary = "Moves each square of pixels into the channels of one pixel.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "space_to_depth_nhwc",
        .inputs = PORTS({"input", TYPE_T, 0, "[batch, height, width, channels]."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .attrs = ATTRS(depth_options,
                       {ATTR(depth_options, block_size, ATTR_INT), .min = 1, .max = INT32_MAX,
                        .samples = "2|2|3|1", .doc = "The side of a square."}),
        .infer = tflite_infer_space_to_depth,
        .prepare = tflite_prepare_depth_move,
        .propose = tflite_propose_space_to_depth,
    },
    {0},
};
