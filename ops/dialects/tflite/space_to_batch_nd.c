#include "ops/dialects/tflite/shared/space.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_one_quantization(ctx, node) && require_symmetric_int16(ctx, node) &&
           tflite_prepare_space_to_batch(ctx, node, plan);
}

const op_def tflite_space_to_batch_nd[] = {
    {
        .name = "SPACE_TO_BATCH_ND",
        .summary = "Pads the images, and makes an image of the pixels at each position within a "
                   "block.",
        .notes =
            "The padding holds zeros, or the zero point; TFLite Micro fills it from memory "
            "that it never set. The output must be quantized like "
            "the input, except in TFLite Micro. That keeps the output's shape from the file, and "
            "so drops values in a model converted without a fixed batch; opserve keeps them all.",
        .verified = TFLITE_RUN,
        .meaning = "space_to_batch",
        .inputs = PORTS(
            {"input", TYPE_T, 0, "[batch, one or two spatial axes, channels]."},
            {"block_shape", TYPE_U, PORT_VALUE},
            {"paddings", TYPE_U, PORT_VALUE, "The widths before and after each spatial axis."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS, .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32,
        .infer = tflite_infer_space_to_batch,
        .prepare = prepare,
        .propose = tflite_propose_space_to_batch,
    },
    {0},
};
