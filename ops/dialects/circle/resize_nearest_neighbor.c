#include "ops/dialects/tflite/shared/resize.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_nearest_plan(ctx, node, plan, true);
}

const op_def circle_resize_nearest_neighbor[] = {
    {
        .name = "ResizeNearestNeighbor",
        TFLITE_RESIZE(),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .summary = "Resizes images by repeating or dropping pixels.",
        .notes = "It gives the results of tflite.RESIZE_NEAREST_NEIGHBOR's optimized arithmetic.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "resize_nearest",
        .infer = tflite_infer_resize,
        .prepare = prepare,
    },
    {0},
};
