#include "ops/dialects/tflite/shared/resize.h"
#include "ops/families/sum_error.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_bilinear_plan(ctx, node, plan,
                                (bilinear_rules){.multiplies_weights_first = true});
}

const op_def circle_resize_bilinear[] = {
    {
        .name = "ResizeBilinear",
        TFLITE_RESIZE(),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .summary = "Resizes images by blending the four nearest pixels.",
        .notes = "It gives the results of tflite.RESIZE_BILINEAR's optimized arithmetic.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "resize_bilinear",
        .tolerance = BY_TERMS(1e-6),
        .infer = tflite_infer_bilinear,
        .prepare = prepare,
    },
    {0},
};
